// Forms whose fields are the address's values, and the place for their answers.

import { modelsFor } from "../api.js";
import { html } from "../dom.js";
import { say } from "../language.js";
import { address, current, go } from "../state.js";
import { completing } from "./completion.js";
import { failure } from "./failure.js";

/** @typedef {import("../dom.js").Child} Child */

/** @param {HTMLFormElement} element */
function submit(element) {
  const fields = [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]);
  go(address(current().view, new URLSearchParams(fields)));
}

/**
 * A change of any of `settings` asks again at once.
 * @param {Child[]} fields
 * @param {import("../language.js").Key} action
 * @param {Child[]} settings
 */
export function form(fields, action, settings) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit(element);
  };
  const element = html(
    "form",
    { onsubmit },
    html("div", { class: "fields" }, fields, html("button", { id: "go", class: "primary" }, say(action))),
    html("div", { class: "settings", onchange: () => submit(element) }, settings),
  );
  return element;
}

/**
 * A field for Turkish: one line, or with `rows` several. With `model`, its words are completed from that model's.
 * @param {string} name
 * @param {string} label
 * @param {{ hint: string, rows?: number, model?: string, entersSend?: boolean }} options
 */
export function field(name, label, { hint, rows, model, entersSend }) {
  const shared = { id: name, name, "aria-label": label, placeholder: hint, lang: "tr", required: true };
  const plain = { ...shared, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const input = rows ? html("textarea", { ...plain, rows }) : html("input", { ...plain, type: "text" });
  input.value = current().values.get(name) ?? "";
  /** @type {HTMLElement} */ (input).addEventListener("keydown", (event) => {
    const sends = event.ctrlKey || event.metaKey || (entersSend && !event.shiftKey);
    if (event.key !== "Enter" || !sends) return;
    event.preventDefault();
    input.form?.requestSubmit();
  });
  return html("div", { class: "field" }, input, model !== undefined && completing(input, model));
}

/**
 * The first option is the default, and stays out of the address.
 * @param {string} name
 * @param {string} label
 * @param {string[][]} options each one's value and text
 */
export function choice(name, label, options) {
  const option = (/** @type {string[]} */ [value, text = value], /** @type {number} */ place) =>
    html("option", { value: place ? value : "", selected: value === current().values.get(name) }, text);
  return html("label", {}, label, html("select", { id: name, name }, options.map(option)));
}

/**
 * @param {string} name
 * @param {string} label
 */
export function toggle(name, label, value = "1", checked = current().values.has(name)) {
  return html("label", {}, html("input", { type: "checkbox", id: `${name}-${value}`, name, value, checked }), label);
}

/**
 * The model that the address names, and a field to choose another if there is one.
 * @param {string[]} jobs
 * @returns {[string, Child]}
 */
export function oneModel(jobs, name = "m", label = say("model")) {
  const names = modelsFor(...jobs);
  const options = names.map((model) => [model]);
  return [current().values.get(name) ?? names[0], names.length > 1 && choice(name, label, options)];
}

/**
 * The word vectors that the address names, and the fields to choose others.
 * @returns {[string[], Child]}
 */
export function severalModels() {
  const [names, named] = [modelsFor("near"), current().values.getAll("m")];
  const chosen = named.length > 0 ? named : names.slice(0, 1);
  const boxes = names.map((name) => toggle("m", name, name, chosen.includes(name)));
  return [
    chosen,
    names.length > 1 && html("div", { role: "group", "aria-label": say("models") }, say("models"), boxes),
  ];
}

/**
 * What `draw` gives for each model, side by side and under its name if there are several.
 * @param {string[]} models
 * @param {(model: string) => Child} draw
 */
export function sideBySide(models, draw) {
  const column = (/** @type {string} */ model) =>
    html("div", {}, models.length > 1 && html("p", { class: "model" }, model), draw(model));
  return html("div", { class: "columns" }, models.map(column));
}

/**
 * @param {import("../language.js").Key} title
 * @param {Child[]} content
 */
export function panel(title, ...content) {
  return html("section", { class: "panel" }, html("h3", {}, say(title)), content);
}

/** @param {[string, Record<string, string>][]} examples each one's text and values */
export function examples(examples) {
  const { view, values } = current();
  const link = (/** @type {(typeof examples)[0]} */ [text, own]) =>
    html("a", { class: "chip", href: address(view, { ...own, m: values.getAll("m") }) }, text);
  return html("p", { class: "examples" }, say("examples"), examples.map(link));
}

/**
 * A place that shows what `work` gives, or why it failed.
 * @param {AbortSignal} signal
 * @param {() => Promise<Child | Child[]>} work
 * @param {(wrong: string, right: string) => string} [corrected] the address with an unknown word replaced
 */
export function answer(signal, work, corrected) {
  const waiting = html("p", { class: "waiting" }, say("loading"));
  const place = html("div", { class: "answer", "aria-live": "polite", "aria-busy": "true" }, waiting);
  work()
    .catch((error) => !signal.aborted && failure(error, corrected))
    .then((content) => {
      place.replaceChildren(...html("div", {}, content).childNodes);
      place.removeAttribute("aria-busy");
    });
  return place;
}
