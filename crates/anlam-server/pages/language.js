// Texts and numbers in the reader's language.

import { GRAMMAR } from "./grammar.js";
import { current } from "./state.js";
import { STRINGS } from "./strings.js";

/** @typedef {keyof typeof STRINGS} Key */

const side = () => (current().language === "tr" ? 0 : 1);

/**
 * @param {Key} key
 * @param {string[]} values what replaces `{0}`, `{1}` and so on
 */
export function say(key, ...values) {
  return STRINGS[key][side()].replace(/\{(\d)\}/g, (_, place) => values[Number(place)]);
}

/**
 * The text for a key that comes from the server, if there is one.
 * @param {string} key
 */
export function sayIfKnown(key) {
  return Object.hasOwn(STRINGS, key) ? say(/** @type {Key} */ (key)) : undefined;
}

/**
 * The name of a part of speech, a feature or an entity type. One that has none stays as it is.
 * @param {string} tag
 */
export function term(tag) {
  return Object.hasOwn(GRAMMAR, tag) ? GRAMMAR[tag][side()] : tag;
}

/** @param {number} value */
export function number(value, digits = 0) {
  return value.toLocaleString(current().language, { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** @param {number} share */
export function percent(share) {
  return share.toLocaleString(current().language, { style: "percent", maximumFractionDigits: 1 });
}
