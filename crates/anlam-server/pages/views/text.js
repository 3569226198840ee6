// A text's class and what lies behind it, or the stored texts that resemble it.

import { modelsFor, one } from "../api.js";
import { html } from "../dom.js";
import { number, percent, say } from "../language.js";
import { answer, examples, field, form, oneModel, panel } from "../parts/controls.js";
import { bar } from "../parts/ranking.js";

/**
 * @typedef {{ label: string, score: number }} Chance
 * @typedef {{ word: string, weight: number }} Weighed
 * @typedef {{ row: number, label?: string, score: number, text: string }} Stored
 */

const KIND = "Emeğinize sağlık, bu güzel yazı için çok teşekkür ederim.";
const RUDE = "Ne kadar aptalca bir yorum, sen tam bir salaksın.";
const NEWS = "Merkez Bankası faizi sabit tuttu; borsa günü yükselişle kapattı.";

/** @param {[string, number, string][]} rows each one's name, share and figure */
function bars(rows) {
  const row = (/** @type {(typeof rows)[0]} */ [name, share, figure]) =>
    html("tr", {}, html("th", { scope: "row" }, name), html("td", {}, bar(share, figure)));
  return html("table", { class: "ranking" }, html("tbody", {}, rows.map(row)));
}

/** @param {Stored[]} documents */
function stored(documents) {
  const item = (/** @type {Stored} */ { row, label, score, text }) => {
    const facts = [label, say("text.row", number(row)), number(score, 3)].filter(Boolean).join(" · ");
    return html("li", {}, html("p", { lang: "tr" }, text), html("p", { class: "note" }, facts));
  };
  return html("ol", { class: "documents" }, documents.map(item));
}

/**
 * @param {string} text
 * @param {Weighed[]} words
 */
function reasons(text, words) {
  if (words.length === 0) return panel("text.words", html("p", { class: "note" }, say("text.unexplained")));
  const most = words[0].weight;
  const lower = (/** @type {string} */ word) => word.toLocaleLowerCase("tr");
  const weights = new Map(words.toReversed().map(({ word, weight }) => [lower(word), weight / most]));
  const marked = text.split(/([\p{L}\p{M}\p{N}]+(?:['’]\p{L}+)?)/u).map((part) => {
    const share = weights.get(lower(part));
    return share ? html("mark", { "--share": share }, part) : part;
  });
  const list = bars(words.map(({ word, weight }) => [word, weight / most, number(weight, 2)]));
  return panel("text.words", html("p", { class: "weighed", lang: "tr" }, marked), list);
}

/**
 * @param {string} text
 * @param {string} model
 * @param {AbortSignal} signal
 */
async function classify(text, model, signal) {
  if (modelsFor("documents").includes(model)) {
    return panel("text.similar", stored((await one("documents", { model, text }, signal)).documents));
  }
  /** @type {Chance & { top: Chance[], explanation: (Weighed | Stored)[] }} */
  const { label, score, top, explanation } = await one("classify", { model, text, explain: true }, signal);
  const [words, voters] = [explanation.filter((it) => "word" in it), explanation.filter((it) => "row" in it)];
  const panels = [
    panel("text.chances", bars(top.map(({ label, score }) => [label, score, percent(score)]))),
    voters.length > 0 ? panel("text.voters", stored(voters)) : reasons(text, words),
  ];
  const verdict = html(
    "div",
    { class: "headword" },
    html("h2", {}, label),
    html("span", {}, `${percent(score)} · ${model}`),
  );
  return [verdict, html("div", { class: "columns" }, panels)];
}

/** @type {import("../main.js").View} */
export function text(values, signal) {
  const [[model, modelField], q] = [oneModel(["classify", "documents"]), values.get("q")];
  return [
    form([field("q", say("text"), { hint: KIND, rows: 4 })], "text.go", [modelField]),
    q
      ? answer(signal, () => classify(q, model, signal))
      : examples([
          [say("text.kind"), { q: KIND }],
          [say("text.rude"), { q: RUDE }],
          [say("text.news"), { q: NEWS }],
        ]),
  ];
}
