// Groups of words in a plane.

import { post, send } from "../api.js";
import { html, save } from "../dom.js";
import { say } from "../language.js";
import { answer, choice, examples, field, form, oneModel } from "../parts/controls.js";
import { failure } from "../parts/failure.js";
import { colour, plane } from "../parts/plane.js";

const FIELDS = `meyve: elma armut kiraz üzüm incir portakal kayısı
hayvan: kedi köpek inek koyun tavşan aslan kurt
renk: kırmızı mavi yeşil sarı mor siyah beyaz
akraba: anne baba kardeş teyze amca dede torun`;
const CAPITALS = `ülke: Fransa Almanya İtalya Rusya Yunanistan Japonya İran
başkent: Paris Berlin Roma Moskova Atina Tokyo Tahran`;

/**
 * @param {{ model: string, groups: string[], method: string }} request
 * @param {AbortSignal} signal
 */
async function draw(request, signal) {
  /** @type {{ groups: string[], points: import("../parts/plane.js").Point[], unknown: string[] }} */
  const { groups, points, unknown } = await post("map", request, signal);
  const { frame, buttons, status } = plane(points);
  const saver = (/** @type {string} */ format) => {
    const onclick = () =>
      send("map", { body: { ...request, format } })
        .then(async (response) => save(await response.blob(), `anlam-${request.method}.${format}`))
        .catch((error) => status.replaceChildren(failure(error)));
    return html("button", { onclick }, say("map.save", format.toUpperCase()));
  };
  const legend = groups.map((name, group) => name && html("li", { "--colour": colour(group), lang: "tr" }, name));
  const tools = html(
    "div",
    { class: "tools" },
    html("ul", { class: "legend" }, legend),
    buttons,
    saver("svg"),
    saver("png"),
  );
  const method = html("p", { class: "note" }, say(request.method === "tsne" ? "map.tsne" : "map.pca"));
  return [
    unknown.length > 0 && html("p", { class: "notice" }, say("map.unknown", unknown.join(", "))),
    html("section", { class: "panel" }, tools, frame, status, method),
  ];
}

/** @type {import("../main.js").View} */
export function map(values, signal) {
  const [[model, modelField], text] = [oneModel(["near"]), values.get("q")];
  const groups = field("q", say("map.groups"), {
    hint: "meyve: elma armut kiraz\nhayvan: kedi köpek at",
    rows: 4,
    model,
  });
  const method = choice("method", say("map.method"), [
    ["pca", "PCA"],
    ["tsne", "t-SNE"],
  ]);
  return [
    form([groups], "map.go", [method, modelField]),
    text
      ? answer(signal, () => draw({ model, groups: text.split("\n"), method: values.get("method") ?? "pca" }, signal))
      : examples([
          [say("map.fields"), { q: FIELDS }],
          [say("map.capitals"), { q: CAPITALS }],
        ]),
  ];
}
