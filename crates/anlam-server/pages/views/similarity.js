// The cosines of a list of pairs, with a column for each model.

import { post } from "../api.js";
import { html } from "../dom.js";
import { number, say } from "../language.js";
import { answer, examples, field, form, severalModels } from "../parts/controls.js";
import { bar, unseenNotes } from "../parts/ranking.js";
import { address } from "../state.js";

const OPPOSITES = "siyah beyaz\nsıcak soğuk\ngit gel\nsavaş barış\nsiyah barış";
const SYNONYMS = "sözcük kelime\nyanıt cevap\nöykü hikâye\nkent şehir\nolanak imkân";

/**
 * A pair on each line, with any separator and perhaps a score after it; or several pairs with commas between.
 * @param {string} text
 */
function parsePairs(text) {
  const words = (/** @type {string} */ part) => part.split(/[\s,;"]+/).filter(Boolean);
  return text.split("\n").flatMap((line) => {
    const all = words(line);
    const isPair = all.length >= 2 && all.slice(2).every((word) => /^-?[\d.]+$/.test(word));
    return isPair
      ? [all.slice(0, 2)]
      : line
          .split(/[,;]/)
          .map(words)
          .filter((part) => part.length > 0);
  });
}

/** @param {import("../api.js").Similarity} result */
function cell({ score, error }) {
  if (!error) return html("td", {}, bar(score, number(score, 3)));
  const close = error.suggestions?.length ? ` (${error.suggestions.join(", ")}?)` : "";
  return html("td", { class: "note" }, say("similarity.unknown", error.word ?? ""), close);
}

/**
 * @param {string} text
 * @param {string[]} models
 * @param {AbortSignal} signal
 */
async function compare(text, models, signal) {
  const parts = parsePairs(text);
  const [pairs, odd] = [parts.filter((part) => part.length === 2), parts.filter((part) => part.length !== 2)];
  const skipped =
    odd.length > 0 &&
    html("p", { class: "notice" }, say("similarity.odd", odd.map((part) => part.join(" ")).join("; ")));
  if (pairs.length === 0) return skipped;
  /** @type {import("../api.js").Similarity[][]} */
  const columns = await Promise.all(
    models.map(async (model) => (await post("similarity", { model, pairs }, signal)).results),
  );
  const link = (/** @type {string} */ word) =>
    html("a", { href: address("word", { q: word, m: models }), lang: "tr" }, word);
  const row = (/** @type {string[]} */ [a, b], /** @type {number} */ place) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, link(a), " – ", link(b)),
      columns.map((column) => cell(column[place])),
    );
  const headings = [say("similarity.pairs"), ...(models.length > 1 ? models : [say("score")])];
  const head = html(
    "thead",
    {},
    html(
      "tr",
      {},
      headings.map((heading) => html("th", { scope: "col" }, heading)),
    ),
  );
  const table = html("table", { class: "ranking pairs" }, head, html("tbody", {}, pairs.map(row)));
  const unseen = unseenNotes(columns.flat().flatMap((result) => result.query ?? []));
  return [skipped, html("section", { class: "panel scrolls" }, table), ...unseen];
}

/** @type {import("../main.js").View} */
export function similarity(values, signal) {
  const [[models, modelFields], text] = [severalModels(), values.get("q")];
  const pairs = field("q", say("similarity.pairs"), { hint: "kedi köpek\nsiyah beyaz", rows: 5, model: models[0] });
  return [
    form([pairs], "similarity.go", [modelFields]),
    text
      ? answer(signal, () => compare(text, models, signal))
      : examples([
          [say("similarity.opposites"), { q: OPPOSITES }],
          [say("similarity.synonyms"), { q: SYNONYMS }],
        ]),
  ];
}
