// The frame around the views, and the choice among them.

import { get, models, modelsFor } from "./api.js";
import { html } from "./dom.js";
import { say } from "./language.js";
import { failure } from "./parts/failure.js";
import { address, current, go } from "./state.js";
import { calculator } from "./views/calculator.js";
import { map } from "./views/map.js";
import { repository } from "./views/models.js";
import { sentence } from "./views/sentence.js";
import { similarity } from "./views/similarity.js";
import { text } from "./views/text.js";
import { word } from "./views/word.js";

/** @typedef {(values: URLSearchParams, signal: AbortSignal) => (import("./dom.js").Child)[]} View */

const VIEWS = /** @type {const} */ ([
  { name: "word", draw: word, jobs: ["near"] },
  { name: "calculator", draw: calculator, jobs: ["near"] },
  { name: "similarity", draw: similarity, jobs: ["near"] },
  { name: "map", draw: map, jobs: ["near"] },
  { name: "sentence", draw: sentence, jobs: ["tag"] },
  { name: "text", draw: text, jobs: ["classify", "documents"] },
  { name: "models", draw: repository, jobs: ["tag"] },
]);
const THEME = "anlam-theme";

let leaving = new AbortController();

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem(THEME, dataset.theme);
}

/**
 * @param {(typeof VIEWS)[number][]} views
 * @param {string} shown
 */
function header(views, shown) {
  const other = current().language === "tr" ? "en" : "tr";
  const translate = (/** @type {Event} */ event) => {
    // The address may have changed since, with a zoom or a sort.
    event.preventDefault();
    go(address(shown, current().values, other));
  };
  const tabs = views.map(({ name }) =>
    html("a", { href: address(name), "aria-current": name === shown && "page" }, say(name)),
  );
  return html(
    "header",
    {},
    html("button", { class: "skip", onclick: () => document.querySelector("main")?.focus() }, say("skip")),
    html("a", { class: "brand", href: address("") }, html("img", { src: "assets/icon.svg", alt: "" }), "anlam"),
    html("nav", { "aria-label": say("pages") }, tabs),
    html(
      "a",
      { id: "language", href: address(shown, current().values, other), lang: other, onclick: translate },
      other === "tr" ? "Türkçe" : "English",
    ),
    html("button", { id: "theme", "aria-label": say("theme"), title: say("theme"), onclick: toggleTheme }),
  );
}

/** @param {import("./dom.js").Child} [problem] what to show in place of a view */
function draw(problem) {
  const { language, view, values } = current();
  const views = VIEWS.filter(({ jobs }) => modelsFor(...jobs).length > 0);
  const shown = views.find(({ name }) => name === view) ?? views[0] ?? VIEWS[0];
  const [focused, before] = [document.activeElement?.id, document.querySelector("main")];
  if (!problem && view !== shown.name) history.replaceState(null, "", address(shown.name, values));

  document.documentElement.lang = language;
  document.title = [values.get("q")?.slice(0, 40), say(shown.name), "anlam"].filter(Boolean).join(" · ");
  const heading = [html("h1", {}, say(`${shown.name}.title`)), html("p", { class: "lead" }, say(`${shown.name}.lead`))];
  const content = problem || [...heading, ...shown.draw(values, leaving.signal)];
  const main = html("main", { tabindex: -1, class: shown.name }, content);
  const footer = html("footer", {}, `anlam · ${say("footer")} · `, html("a", { href: "openapi.json" }, say("api")));
  document.body.replaceChildren(header(views, shown.name), main, footer);

  document.querySelector("nav [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
  // On a phone, focus in a field would keep the keyboard over the answer.
  const kept = focused && matchMedia("(pointer: fine)").matches ? document.getElementById(focused) : null;
  if (before) (kept ?? main).focus({ preventScroll: true });
  if (kept instanceof HTMLInputElement && kept.type === "text") kept.select();
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  try {
    if (models.length === 0) models.splice(0, Infinity, ...(await get("models")).data);
  } catch (error) {
    return draw(failure(error));
  }
  draw();
}

document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
addEventListener("hashchange", show);
await show();
