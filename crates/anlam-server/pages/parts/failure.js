// What a reader is told when there is no answer, and what they can do about it.

import { Refusal, token } from "../api.js";
import { html } from "../dom.js";
import { say, sayIfKnown } from "../language.js";
import { go } from "../state.js";

/**
 * @param {string[]} words
 * @param {(word: string) => string} target
 */
export function suggestions(words, target) {
  const links = words.map((word) => html("a", { class: "chip", lang: "tr", href: target(word) }, word));
  return links.length > 0 && html("p", { class: "examples" }, say("meant"), links);
}

function tokenForm() {
  const label = { "aria-label": say("token.label"), placeholder: say("token.label") };
  const input = html("input", { id: "token", type: "password", required: true, pattern: "[!-~]+", ...label });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    token.set(input.value);
    go();
  };
  return html("form", { class: "fields", onsubmit }, input, html("button", { class: "primary" }, say("token.go")));
}

/**
 * @param {unknown} error
 * @param {(wrong: string, right: string) => string} [corrected] the address with an unknown word replaced
 */
export function failure(error, corrected) {
  if (!(error instanceof Refusal)) reportError(error);
  const problem = error instanceof Refusal ? error.problem : { code: "other", message: String(error) };
  const { code, word, message } = problem;
  const reason = word === undefined ? (sayIfKnown(`error.${code}`) ?? say("error.other")) : say("error.word", word);
  return html(
    "div",
    { class: "notice problem", role: "alert" },
    html("p", {}, reason),
    word !== undefined && corrected && suggestions(problem.suggestions ?? [], (right) => corrected(word, right)),
    ["invalid", "limit", "internal", "other"].includes(code) && html("p", { class: "note", lang: "en" }, message),
    ["busy", "offline", "slow"].includes(code) && html("button", { onclick: () => go() }, say("error.retry")),
    code === "token" && tokenForm(),
  );
}
