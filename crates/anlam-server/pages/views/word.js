// A word's neighbours, in one model or in several side by side.

import { one } from "../api.js";
import { html } from "../dom.js";
import { say, term } from "../language.js";
import { answer, choice, examples, field, form, panel, severalModels, sideBySide, toggle } from "../parts/controls.js";
import { graph } from "../parts/graph.js";
import { frequencyText, ranking, tier, unseenNotes } from "../parts/ranking.js";
import { changed } from "../state.js";

const TAGS = ["NOUN", "VERB", "ADJ", "ADV", "PROPN", "PRON", "NUM", "ADP", "CCONJ", "INTJ"];
const EXAMPLES = ["kitap", "deniz", "özgürlük", "geliyor", "İstanbul", "kitaplıklarımızdan"];

const target = (/** @type {string} */ word) => changed({ q: word });

/** @param {import("../api.js").Listed} listed */
function headword(listed) {
  const { word, upos, lemma, frequency } = listed;
  const facts = [
    upos && html("span", { class: "pos" }, term(upos)),
    lemma &&
      lemma !== word &&
      html("span", {}, say("word.lemma"), html("a", { href: target(lemma), lang: "tr" }, lemma)),
    frequency && html("span", {}, tier(listed), " ", frequencyText(listed)),
  ];
  return html("div", { class: "headword" }, html("h2", { lang: "tr" }, word), facts);
}

/**
 * @param {string} model
 * @param {URLSearchParams} values
 * @param {AbortSignal} signal
 */
async function neighbours(model, values, signal) {
  const settings = {
    k: Number(values.get("k") ?? 10),
    pos: values.getAll("pos"),
    fold: values.has("fold"),
    tags: true,
  };
  /** @type {import("../api.js").Listing} */
  const { query, neighbors } = await one("near", { model, queries: [values.get("q")], ...settings }, signal);
  const top = [headword(query[0]), ...unseenNotes(query, target)];
  if (neighbors.length === 0) return [...top, html("p", { class: "notice" }, say("word.none"))];
  const words = [...query, ...neighbors].map(({ word }) => word);
  const network = answer(signal, async () => [
    await graph(words, model, target, signal),
    html("p", { class: "note" }, say("word.graph.note")),
  ]);
  const panels = [panel("word.nearest", ranking(neighbors, target)), panel("word.graph", network)];
  return [...top, html("div", { class: "columns" }, panels)];
}

/** @type {import("../main.js").View} */
export function word(values, signal) {
  const [models, modelFields] = severalModels();
  const settings = [
    choice("pos", say("word.pos"), [["", say("word.any")], ...TAGS.map((tag) => [tag, term(tag)])]),
    choice("k", say("word.count"), [["10"], ["20"], ["50"], ["100"]]),
    toggle("fold", say("word.fold")),
    modelFields,
  ];
  const corrected = (/** @type {string} */ _, /** @type {string} */ right) => target(right);
  const column = (/** @type {string} */ model) => answer(signal, () => neighbours(model, values, signal), corrected);
  return [
    form([field("q", say("word"), { hint: "kitap", model: models[0] })], "word.go", settings),
    values.get("q")?.trim() ? sideBySide(models, column) : examples(EXAMPLES.map((q) => [q, { q, fold: "1" }])),
  ];
}
