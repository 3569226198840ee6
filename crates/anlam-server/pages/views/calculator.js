// Analogies, and sums of words.

import { one } from "../api.js";
import { html } from "../dom.js";
import { say } from "../language.js";
import { answer, choice, examples, field, form, severalModels, sideBySide, toggle } from "../parts/controls.js";
import { ranking, unseenNotes } from "../parts/ranking.js";
import { address, changed } from "../state.js";

const PLACES = /** @type {const} */ (["a", "b", "c"]);
const ANALOGIES = ["ev evlerden kitap", "geldi gelecek okudu", "Fransa Paris Almanya", "erkek kadın baba"];
const SUMS = ["baba − erkek + kadın", "Paris − Fransa + Almanya", "okul − eğitim + sağlık"];
/** A word of a sum, after its sign. A hyphen inside a word, as in `e-posta`, is no minus. */
const TERM = /([-−–]?)\s*([^\s+−–-][^\s+−–]*)/g;

/** @param {string} text */
function parseSum(text) {
  /** @type {{ plus: string[], minus: string[] }} */
  const sum = { plus: [], minus: [] };
  for (const [, sign, word] of text.matchAll(TERM)) sum[sign ? "minus" : "plus"].push(word);
  return sum;
}

/**
 * @param {string} model
 * @param {import("../api.js").Listing} listing
 * @param {string} question
 * @param {string} [measure]
 */
function result(model, { query, neighbors }, question, measure) {
  const best = html("h2", { class: "equation", lang: "tr" }, question, " ", html("strong", {}, neighbors[0]?.word));
  const list = ranking(neighbors, (word) => address("word", { q: word, m: model }), measure);
  return [best, ...unseenNotes(query), html("section", { class: "panel" }, list)];
}

/**
 * @typedef {(values: URLSearchParams, model: string, signal: AbortSignal) => HTMLElement} Column
 * @type {Column}
 */
function analogy(values, model, signal) {
  const [a, b, c] = PLACES.map((place) => values.get(place) ?? "");
  const body = { model, questions: [[a, b, c]], rule: values.get("rule") ?? undefined };
  const work = async () =>
    result(model, await one("analogy", body, signal), `${a} → ${b}, ${c} →`, say("calculator.score"));
  return answer(signal, work, (wrong, right) => changed({ [PLACES[[a, b, c].indexOf(wrong)]]: right }));
}

/** @type {Column} */
function sum(values, model, signal) {
  const text = values.get("q") ?? "";
  const { plus, minus } = parseSum(text);
  if (plus.length === 0) return html("p", { class: "notice" }, say("calculator.nothing"));
  const body = { model, queries: [{ plus, minus }], fold: values.has("fold") };
  const work = async () =>
    result(model, await one("near", body, signal), `${[plus.join(" + "), ...minus].join(" − ")} ≈`);
  return answer(signal, work, (wrong, right) =>
    changed({
      q: text.replace(TERM, (term, _, word) => (word === wrong ? term.slice(0, -word.length) + right : term)),
    }),
  );
}

/** @param {string} model */
function analogyFields(model) {
  const [a, b, c] = PLACES.map((place, at) =>
    field(place, say(`calculator.${place}`), { hint: ANALOGIES[0].split(" ")[at], model }),
  );
  const sign = (/** @type {string} */ text) => html("span", { class: "sign", "aria-hidden": "true" }, text);
  return [html("div", { class: "pair" }, a, sign("→"), b), html("div", { class: "pair" }, c, sign("→"), sign("?"))];
}

/** @type {import("../main.js").View} */
export function calculator(values, signal) {
  const [[models, modelFields], isSum] = [severalModels(), values.get("mode") === "sum"];
  const tab = (/** @type {"analogy" | "sum"} */ mode) => {
    const href = address("calculator", { mode: mode === "sum" ? mode : "", m: values.getAll("m") });
    return html(
      "a",
      { id: mode, href, "aria-current": (mode === "sum") === isSum && "true" },
      say(`calculator.${mode}`),
    );
  };
  const modes = html(
    "div",
    { class: "modes", role: "group", "aria-label": say("calculator.mode") },
    tab("analogy"),
    tab("sum"),
  );
  const fields = isSum
    ? [
        html("input", { type: "hidden", name: "mode", value: "sum" }),
        field("q", say("calculator.sum"), { hint: SUMS[0], model: models[0] }),
      ]
    : analogyFields(models[0]);
  const setting = isSum
    ? toggle("fold", say("word.fold"))
    : choice("rule", say("calculator.rule"), [
        ["3cosmul", "3CosMul"],
        ["3cosadd", "3CosAdd"],
      ]);
  const offered = isSum
    ? examples(SUMS.map((q) => [q, { mode: "sum", q, fold: "1" }]))
    : examples(ANALOGIES.map((words) => words.split(" ")).map(([a, b, c]) => [`${a} → ${b}, ${c} → ?`, { a, b, c }]));
  const isAsked = isSum ? values.has("q") : PLACES.every((place) => values.get(place));
  return [
    modes,
    form(fields, "calculator.go", [setting, modelFields]),
    isAsked ? sideBySide(models, (model) => (isSum ? sum : analogy)(values, model, signal)) : offered,
  ];
}
