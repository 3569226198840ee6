// Words in the order of their scores.

import { html } from "../dom.js";
import { number, say, term } from "../language.js";
import { suggestions } from "./failure.js";

/** @typedef {import("../api.js").Listed} Listed */

const SHOWN_FORMS = 4;

/** @param {Listed} listed */
export function frequencyText({ frequency, count }) {
  return [frequency && say(frequency), count && say("word.occurrences", number(count))].filter(Boolean).join(", ");
}

/**
 * A sign of how common a word is.
 * @param {Listed} listed
 */
export function tier(listed) {
  const text = frequencyText(listed);
  const bars = [html("i"), html("i"), html("i")];
  return (
    listed.frequency &&
    html("span", { class: `tier ${listed.frequency}`, role: "img", "aria-label": text, title: text }, bars)
  );
}

/**
 * @param {number} share from 0 to 1
 * @param {string} text
 */
export function bar(share, text) {
  const filled = html("span", { class: "bar", "--share": Math.max(0, Math.min(1, share)) });
  return html("span", { class: "measure" }, filled, html("span", {}, text));
}

/**
 * A note for each word whose vector came from its spelling.
 * @param {Listed[]} words
 * @param {(word: string) => string} [target]
 */
export function unseenNotes(words, target) {
  const unseen = new Map(words.filter((listed) => !listed.frequency).map((listed) => [listed.word, listed]));
  const note = (/** @type {Listed} */ { word, suggestions: close = [] }) =>
    html("div", { class: "notice" }, html("p", {}, say("unseen", word)), target && suggestions(close, target));
  return [...unseen.values()].map(note);
}

/**
 * @param {Listed[]} words
 * @param {(word: string) => string} target where a word leads
 */
export function ranking(words, target, measure = say("score")) {
  // 3CosMul can score above 1.
  const most = Math.max(1, words[0]?.score ?? 0);
  const link = (/** @type {Listed} */ { word, score = 0 }) =>
    html("a", { href: target(word), lang: "tr", title: number(score, 3) }, word);
  const row = (/** @type {Listed} */ listed) => {
    const { upos, forms = [], score = 0 } = listed;
    const rest = forms.slice(SHOWN_FORMS);
    const more =
      rest.length > 0 &&
      html(
        "details",
        {},
        html("summary", {}, say("word.more", number(rest.length))),
        html("div", { class: "forms" }, rest.map(link)),
      );
    const others = forms.length > 0 && html("div", { class: "forms" }, forms.slice(0, SHOWN_FORMS).map(link), more);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, link(listed), upos && html("span", { class: "pos" }, term(upos)), others),
      html("td", {}, tier(listed)),
      html("td", {}, bar(score / most, number(score, 3))),
    );
  };
  const headings = [say("word"), say("frequency"), measure].map((text) => html("th", { scope: "col" }, text));
  return html(
    "table",
    { class: "ranking" },
    html("thead", {}, html("tr", {}, headings)),
    html("tbody", {}, words.map(row)),
  );
}
