// A list of words under a field, for the word that is being typed.

import { get } from "../api.js";
import { html } from "../dom.js";
import { say } from "../language.js";
import { tier } from "./ranking.js";

const PAUSE_MS = 60;
const LAST_WORD = /[^\s,;:+−-][^\s,;:+−]{0,60}$/;

/**
 * Completes `input` from a model's words, and returns the list to put after it.
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {string} model
 */
export function completing(input, model) {
  const id = `${input.id}-completions`;
  const list = html("ul", {
    id,
    role: "listbox",
    class: "completions",
    "aria-label": say("completions"),
    hidden: true,
  });
  const isLine = input instanceof HTMLInputElement;
  /** @type {import("../api.js").Listed[]} */
  let words = [];
  let [active, timer, asking] = [-1, 0, new AbortController()];

  const caret = () => input.selectionStart ?? 0;
  const typed = () => input.value.slice(0, caret()).match(LAST_WORD)?.[0] ?? "";

  function draw() {
    const option = (/** @type {(typeof words)[0]} */ listed, /** @type {number} */ place) => {
      const onmousedown = (/** @type {Event} */ event) => accept(place, event);
      const attributes = {
        id: `${id}-${place}`,
        role: "option",
        "aria-selected": String(place === active),
        onmousedown,
      };
      return html("li", attributes, html("span", { lang: "tr" }, listed.word), tier(listed));
    };
    list.replaceChildren(...words.map(option));
    list.hidden = words.length === 0;
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `${id}-${active}`);
    if (isLine) input.setAttribute("aria-expanded", String(!list.hidden));
  }

  /** @param {typeof words} found */
  function offer(found) {
    clearTimeout(timer);
    asking.abort();
    [words, active, asking] = [found, -1, new AbortController()];
    draw();
  }

  /**
   * @param {number} place
   * @param {Event} event
   */
  function accept(place, event) {
    event.preventDefault();
    const isWhole = isLine && typed() === input.value.trim();
    input.setRangeText(words[place].word, caret() - typed().length, caret(), "end");
    offer([]);
    if (isWhole && input.name === "q" && input.form?.checkValidity()) input.form.requestSubmit();
  }

  async function ask() {
    // Completion is a convenience, so its failures pass in silence.
    const found = await get("complete", { prefix: typed(), model, k: "8" }, asking.signal).catch(() => null);
    if (found) offer(found.words);
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && words.length > 0) {
      event.preventDefault();
      active = ((active + 1 + step + words.length + 1) % (words.length + 1)) - 1;
      draw();
    } else if (event.key === "Enter" && active >= 0) accept(active, event);
    else if (["Enter", "Escape", "ArrowLeft", "ArrowRight"].includes(event.key)) offer([]);
  }

  if (isLine) input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", id);
  /** @type {HTMLElement} */ (input).addEventListener("keydown", press);
  input.addEventListener("blur", () => offer([]));
  input.addEventListener("input", () => {
    offer(typed() ? words : []);
    if (typed()) timer = setTimeout(ask, PAUSE_MS);
  });
  draw();
  return list;
}
