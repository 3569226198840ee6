// A sentence as an interlinear gloss, with its entities and each word's substitutes.

import { modelsFor, one, post } from "../api.js";
import { html } from "../dom.js";
import { number, say, term } from "../language.js";
import { answer, examples, field, form, oneModel, toggle } from "../parts/controls.js";
import { address } from "../state.js";

/**
 * @typedef {{ form: string, lemma: string?, upos: string?, feats: string? }} Word
 * @typedef {{ text: string, words: Word[] }} Token
 * @typedef {{ label: string, start: number, end: number }} Entity
 * @typedef {{ start: number, end: number, tokens: Token[], entities: Entity[] }} Sentence
 * @typedef {{ text: string, substitutes: { word: string, score: number }[] }} Replaced
 */

/** The most characters that the server finds substitutes for. */
const SUBSTITUTED = 400;
const EXAMPLES = [
  "Ayşe Hanım dün akşam Ankara'dan İzmir'e gidiyordu.",
  "Yüz kişi denizde yüzerken yüzüm yandı.",
  "Okuduğum kitapları arkadaşlarıma verebilirim.",
];

/**
 * A word that can be looked up, if the server has word vectors.
 * @param {string} word
 * @param {import("../dom.js").Attributes} attributes
 */
function lookUp(word, attributes) {
  return html(
    "a",
    { href: modelsFor("near").length > 0 && address("word", { q: word }), lang: "tr", ...attributes },
    word,
  );
}

/**
 * @param {string[]} letters the whole text, whose places count code points
 * @param {Sentence} sentence
 * @param {(tag: string) => string} name
 */
function withEntities(letters, { start, end, entities }, name) {
  const cut = (/** @type {number} */ from, /** @type {number} */ to) => letters.slice(from, to).join("");
  const marked = entities.flatMap((entity, place) => [
    cut(entities[place - 1]?.end ?? start, entity.start),
    html("mark", {}, cut(entity.start, entity.end), html("small", { title: entity.label }, name(entity.label))),
  ]);
  return html("p", { class: "running", lang: "tr" }, marked, cut(entities.at(-1)?.end ?? start, end));
}

/**
 * @param {Token} token
 * @param {(tag: string) => string} name
 */
function gloss({ words }, name) {
  const column = (/** @type {Word} */ { form, lemma, upos, feats }, /** @type {number} */ place) => {
    const features = (feats ?? "").split(/[|;]/).filter(Boolean);
    const analysis = [
      lemma && lookUp(lemma, { class: "lemma" }),
      upos && html("span", { class: `tag ${upos}`, title: upos }, name(upos)),
      html(
        "ul",
        {},
        features.map((feature) => html("li", { title: feature }, name(feature))),
      ),
    ];
    return html("div", {}, html("b", { lang: "tr" }, place > 0 && "-", form), upos !== "PUNCT" && analysis);
  };
  return html("li", {}, words.map(column));
}

/**
 * @param {string} text
 * @param {string} model
 * @param {AbortSignal} signal
 */
async function substitutes(text, model, signal) {
  if ([...text].length > SUBSTITUTED) return html("p", { class: "note" }, say("sentence.long", number(SUBSTITUTED)));
  /** @type {{ results: Replaced[] }} */
  const { results } = await post("substitutes", { model, text, k: 6 }, signal);
  const column = (/** @type {Replaced} */ { text, substitutes }) => {
    const links = substitutes.map(({ word, score }) => lookUp(word, { title: number(score, 3) }));
    return html("li", {}, html("div", {}, html("b", { lang: "tr" }, text), links));
  };
  return html("ol", { class: "gloss substitutes" }, results.map(column));
}

/** @type {import("../main.js").View} */
export function sentence(values, signal) {
  const [model, taggerField] = oneModel(["tag"], "m", say("sentence.tagger"));
  const [encoder, encoderField] = oneModel(["substitutes"], "encoder", say("sentence.encoder"));
  const [text, name] = [values.get("q"), values.has("ud") ? String : term];
  const settings = [toggle("ud", say("sentence.raw")), taggerField, encoderField];
  const input = form(
    [field("q", say("sentence"), { hint: EXAMPLES[0], rows: 2, entersSend: true })],
    "sentence.go",
    settings,
  );
  if (!text) return [input, examples(EXAMPLES.map((q) => [q, { q }]))];
  const analyse = async () => {
    /** @type {{ sentences: Sentence[] }} */
    const { sentences } = await one("tag", { model, text }, signal);
    const letters = [...text];
    return sentences.map((sentence) => {
      const glosses = html(
        "ol",
        { class: "gloss" },
        sentence.tokens.map((token) => gloss(token, name)),
      );
      return html("section", { class: "panel" }, withEntities(letters, sentence, name), glosses);
    });
  };
  const replacements = encoder
    ? html(
        "section",
        { class: "panel" },
        html("h2", {}, say("sentence.substitutes")),
        answer(signal, () => substitutes(text, encoder, signal)),
      )
    : html("p", { class: "note" }, say("sentence.hint"));
  return [input, answer(signal, analyse), replacements];
}
