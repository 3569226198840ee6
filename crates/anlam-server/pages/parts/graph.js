// A word and its neighbours as a network, in which distance follows dissimilarity.

import { post } from "../api.js";
import { html, svg, whenSized } from "../dom.js";
import { say } from "../language.js";

/** Their pairs fit one request. */
const MOST_WORDS = 21;
const LINKS = 2;
const HEIGHT = 28;

/** @typedef {{ x: number, y: number, width: number }} Box */

/**
 * Points whose distances come close to `distances`, by stochastic stress descent.
 * @param {number[][]} distances
 */
function embed(distances) {
  const points = distances.map((row, place) => ({
    x: row[0] * Math.cos(2.4 * place),
    y: row[0] * Math.sin(2.4 * place),
  }));
  for (let rate = 0.5; rate > 0.002; rate *= 0.97) {
    for (const [first, a] of points.entries()) {
      for (const [second, b] of points.slice(0, first).entries()) {
        const [x, y] = [a.x - b.x, a.y - b.y];
        const pull = rate * (1 - distances[first][second] / (Math.hypot(x, y) + 1e-9));
        [a.x, a.y, b.x, b.y] = [a.x - pull * x, a.y - pull * y, b.x + pull * x, b.y + pull * y];
      }
    }
  }
  return points;
}

/**
 * Nudges boxes apart, inside the frame.
 * @param {Box[]} boxes
 * @param {number} width
 * @param {number} height
 */
function separate(boxes, width, height) {
  const clamp = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ end) =>
    Math.max(size / 2 + 2, Math.min(end - size / 2 - 2, at));
  for (let round = 0; round < 200; round++) {
    for (const [place, a] of boxes.entries()) {
      for (const b of boxes.slice(0, place)) {
        const across = (a.width + b.width) / 2 + 10 - Math.abs(a.x - b.x);
        const down = HEIGHT + 8 - Math.abs(a.y - b.y);
        if (across <= 0 || down <= 0) continue;
        const axis = across < down ? "x" : "y";
        const push = (Math.min(across, down) / 2) * (a[axis] < b[axis] ? -1 : 1);
        a[axis] += push;
        b[axis] -= push;
      }
    }
    for (const box of boxes) [box.x, box.y] = [clamp(box.x, box.width, width), clamp(box.y, HEIGHT, height)];
  }
}

/**
 * @param {string[]} all the word, and then its neighbours
 * @param {string} model
 * @param {(word: string) => string} target
 * @param {AbortSignal} signal
 */
export async function graph(all, model, target, signal) {
  const words = all.filter((word) => word.trim() && word.length <= 100).slice(0, MOST_WORDS);
  const places = words.flatMap((_, a) => words.slice(0, a).map((_, b) => [a, b]));
  /** @type {{ results: import("../api.js").Similarity[] }} */
  const { results } = await post("similarity", { model, pairs: places.map(([a, b]) => [words[a], words[b]]) }, signal);
  const cosines = words.map((_, a) => words.map((_, b) => Number(a === b)));
  places.forEach(([a, b], place) => (cosines[a][b] = cosines[b][a] = results[place].score ?? 0));
  const closest = cosines.map((row) => row.toSorted((a, b) => b - a)[LINKS] ?? -1);
  const isClose = (/** @type {number[]} */ [a, b]) => cosines[a][b] >= Math.min(closest[a], closest[b]);
  const links = places.filter(([a, b]) => b === 0 || isClose([a, b]));
  const points = embed(cosines.map((row) => row.map((cosine) => 1.02 - cosine)));

  const frame = html("div", { class: "graph", "--rows": words.length });
  whenSized(frame, (width, height, measure) => {
    const spread = (/** @type {"x" | "y"} */ axis, /** @type {number} */ size, /** @type {number} */ margin) => {
      const values = points.map((point) => point[axis]);
      const [low, high] = [Math.min(...values) - 1e-6, Math.max(...values) + 1e-6];
      return values.map((value) => margin + ((value - low) / (high - low)) * (size - 2 * margin));
    };
    const [xs, ys] = [spread("x", width, 56), spread("y", height, 24)];
    const boxes = words.map((word, place) => ({ x: xs[place], y: ys[place], width: measure(word) + 20 }));
    separate(boxes, width, height);
    const line = (/** @type {number[]} */ [a, b]) =>
      svg("path", {
        d: `M${boxes[a].x} ${boxes[a].y}L${boxes[b].x} ${boxes[b].y}`,
        class: isClose([a, b]) ? "close" : "far",
      });
    const node = (/** @type {Box} */ { x, y, width }, /** @type {number} */ place) =>
      svg(
        "a",
        { href: target(words[place]), class: place === 0 && "centre", lang: "tr" },
        svg("rect", { x: x - width / 2, y: y - HEIGHT / 2, width, height: HEIGHT, rx: HEIGHT / 2 }),
        svg("text", { x, y }, words[place]),
      );
    frame.replaceChildren(
      svg("svg", { role: "group", "aria-label": say("word.graph") }, links.map(line), boxes.map(node)),
    );
  });
  return frame;
}
