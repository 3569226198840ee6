// The repository: every model's facts, card and settings, and one table of their scores.

import { get, models, send, token } from "../api.js";
import { html, save } from "../dom.js";
import { number, say, sayIfKnown, term } from "../language.js";
import { answer } from "../parts/controls.js";
import { failure } from "../parts/failure.js";
import { scoreTable } from "../parts/scores.js";
import { current, note } from "../state.js";

/** @typedef {import("../api.js").Model} Model */
/** @typedef {{ type: "open", element: "p", href: string? } | { type: "text", text: string } | { type: "close" }} Piece */

const FACTS = /** @type {const} */ (["words", "documents", "dim", "layers", "parameters"]);

/** @param {Piece[]} pieces */
function card(pieces) {
  /** @type {HTMLElement[]} */
  const open = [html("div", { class: "card" })];
  for (const piece of pieces) {
    const parent = open[open.length - 1];
    if (piece.type === "open") open.push(parent.appendChild(html(piece.element, { href: piece.href })));
    else if (piece.type === "text") parent.append(piece.text);
    else open.pop();
  }
  return open[0];
}

/** @param {Model} model */
function settings({ settings, sources }) {
  const rows = [...Object.entries(settings), [say("models.sources"), sources.join(", ")]];
  const shown = (/** @type {unknown} */ value) => {
    if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  const entries = rows.filter(([, value]) => value !== "");
  return html(
    "dl",
    {},
    entries.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, shown(value))]),
  );
}

/**
 * A part that unfolds, and is drawn when it first does. The open ones are `open` in the address.
 * @param {string} id
 * @param {string} title
 * @param {() => HTMLElement} content
 */
function folded(id, title, content) {
  const opened = () => (current().values.get("open") ?? "").split("/").filter(Boolean);
  const ontoggle = () => {
    if (details.open && details.children.length === 1) details.append(content());
    note({ open: [...opened().filter((other) => other !== id), ...(details.open ? [id] : [])].join("/") });
  };
  const details = html("details", { open: opened().includes(id), ontoggle }, html("summary", {}, title));
  return details;
}

/** @param {string} name */
function downloads(name) {
  const link = (/** @type {string[]} */ [format, ending, text]) => {
    const path = `models/${encodeURIComponent(name)}/download?format=${format}`;
    const onclick = (/** @type {Event} */ event) => {
      // A plain link cannot carry the token.
      if (!token.get()) return;
      event.preventDefault();
      send(path)
        .then(async (response) => save(await response.blob(), `${name}.${ending}`))
        .catch((error) => line.after(failure(error)));
    };
    return html("a", { class: "chip", href: `v1/${path}`, download: true, onclick }, text);
  };
  const formats = [
    ["anlam", "anlam", "anlam"],
    ["word2vec-bin", "bin", say("models.binary")],
    ["word2vec-text", "vec", say("models.plain")],
  ];
  const line = html("p", { class: "examples" }, say("models.download"), formats.map(link));
  return line;
}

/**
 * @param {Model} model
 * @param {AbortSignal} signal
 */
function describe(model, signal) {
  const { id, kind, jobs, labels } = model;
  const sizes = FACTS.map((fact) => model[fact] && say(`fact.${fact}`, number(model[fact])));
  const facts = [sayIfKnown(`kind.${kind}`) ?? kind, model.architecture, ...sizes].filter(Boolean).join(" · ");
  const read = async () => card((await get(`models/${encodeURIComponent(id)}/card`, {}, signal)).pieces);
  const hasSettings = Object.keys(model.settings).length + model.sources.length > 0;
  return html(
    "article",
    { class: "panel" },
    html("div", { class: "headword" }, html("h2", {}, id), html("span", {}, facts)),
    labels.length > 0 && html("p", { class: "note" }, labels.map(kind === "tagger" ? term : String).join(", ")),
    jobs.includes("near") && downloads(id),
    model.has_card && folded(`${id}.card`, say("models.card"), () => answer(signal, read)),
    hasSettings && folded(`${id}.settings`, say("models.settings"), () => settings(model)),
  );
}

/** @type {import("../main.js").View} */
export function repository(_, signal) {
  const table = async () => {
    const { scores } = await get("scores", {}, signal);
    return scores.length > 0 ? scoreTable(scores) : html("p", { class: "note" }, say("models.unscored"));
  };
  return [
    ...models.map((model) => describe(model, signal)),
    html("section", { class: "panel" }, html("h2", {}, say("models.scores")), answer(signal, table)),
  ];
}
