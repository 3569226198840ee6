// Labelled points that can be moved and zoomed. Labels keep their size, and never cover each other.

import { html, svg, whenSized } from "../dom.js";
import { number, say } from "../language.js";
import { current, note } from "../state.js";

/** @typedef {{ word: string, group: number, position: [number, number] }} Point */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const LINE = 17;
const COLOURS = 7;
const GAPS = [7, 20, 36, 54];
const SIDES = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [0.8, -0.8],
  [-0.8, 0.8],
  [0.8, 0.8],
  [-0.8, -0.8],
];

/** @param {number} group */
export function colour(group) {
  return group < COLOURS ? `var(--series-${group})` : `oklch(var(--series-lightness) 0.14 ${group * 137.5})`;
}

/**
 * A place for each dot's label, where there is room for one.
 * @param {{ x: number, y: number }[]} dots
 * @param {number[]} widths
 * @param {number} right
 * @param {number} bottom
 */
function placeLabels(dots, widths, right, bottom) {
  /** @type {Box[]} */
  const taken = dots.map(({ x, y }) => ({ x, y, width: 9, height: 9 }));
  const isFree = (/** @type {Box} */ box) =>
    Math.abs(2 * box.x - right) + box.width < right &&
    Math.abs(2 * box.y - bottom) + box.height < bottom &&
    taken.every(
      (it) =>
        2 * Math.abs(it.x - box.x) >= it.width + box.width || 2 * Math.abs(it.y - box.y) >= it.height + box.height,
    );
  /** @type {((Box & { leader: number[] }) | undefined)[]} */
  const labels = dots.map(() => undefined);
  for (const gap of GAPS) {
    for (const [place, { x, y }] of dots.entries()) {
      if (labels[place]) continue;
      const [width, height] = [widths[place] + 3, LINE];
      const spot = (/** @type {number[]} */ [across, down]) => ({
        x: x + across * gap + (Math.sign(across) * width) / 2,
        y: y + down * gap + (Math.sign(down) * height) / 2,
        width,
        height,
        leader: gap > GAPS[0] ? [across * gap, down * gap] : [0, 0],
      });
      const label = SIDES.map(spot).find(isFree);
      if (label) taken.push((labels[place] = label));
    }
  }
  return labels;
}

/**
 * Calls `move` with a shift in pixels and a zoom factor about a point, for every way of asking for one.
 * @param {HTMLElement} frame
 * @param {(shift: number[], factor?: number, about?: number[]) => void} move
 */
function listen(frame, move) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  const where = (/** @type {MouseEvent} */ event) => {
    const { x, y, width, height } = frame.getBoundingClientRect();
    return [event.clientX - x - width / 2, event.clientY - y - height / 2];
  };
  const span = () => {
    const [a, b] = pointers.values();
    return b ? Math.hypot(a[0] - b[0], a[1] - b[1]) || 1 : 1;
  };
  frame.addEventListener("pointerdown", (event) => {
    frame.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, where(event));
  });
  frame.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  frame.addEventListener("pointermove", (event) => {
    const [from, to, before] = [pointers.get(event.pointerId), where(event), span()];
    if (!from) return;
    pointers.set(event.pointerId, to);
    move(
      to.map((at, axis) => (at - from[axis]) / pointers.size),
      span() / before,
      to,
    );
  });
  frame.addEventListener(
    "wheel",
    (event) => {
      // Until the map is chosen, the wheel scrolls the page.
      if (!event.ctrlKey && document.activeElement !== frame) return;
      event.preventDefault();
      move([0, 0], Math.exp(-event.deltaY / 300), where(event));
    },
    { passive: false },
  );
  frame.addEventListener("keydown", (event) => {
    const shift = { ArrowLeft: [50, 0], ArrowRight: [-50, 0], ArrowUp: [0, 50], ArrowDown: [0, -50] }[event.key];
    const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
    if ((!shift && !factor) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(shift ?? [0, 0], factor);
  });
}

/** @param {Point[]} points */
export function plane(points) {
  const [across, up] = [0, 1].map((axis) => {
    const values = points.map(({ position }) => position[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, range: high - low || 1 };
  });
  const saved = (current().values.get("zoom") ?? "").split("_").map(Number);
  // The middle of the view is kept in the points' own units, so that an address shows the same on any screen.
  let [zoom, x, y] = saved.length === 3 && saved.every(Number.isFinite) && saved[0] > 0 ? saved : [1, 0, 0];
  let [fit, timer, draw] = [1, 0, () => {}];

  const frame = html("div", { class: "plane", tabindex: 0, role: "application", "aria-label": say("map.help") });
  const status = html("div", { class: "note" });
  whenSized(frame, (width, height, measure) => {
    const widths = points.map(({ word }) => measure(word));
    fit = Math.min((width - 70) / across.range, (height - 60) / up.range);
    draw = () => {
      const dots = points.map(({ position }) => ({
        x: width / 2 + (position[0] - across.middle - x) * fit * zoom,
        y: height / 2 - (position[1] - up.middle - y) * fit * zoom,
      }));
      const labels = placeLabels(dots, widths, width, height);
      const mark = (/** @type {Point} */ { word, group }, /** @type {number} */ place) => {
        const [dot, label] = [dots[place], labels[place]];
        return svg(
          "g",
          { "--colour": colour(group), lang: "tr" },
          label && svg("path", { d: `M${dot.x} ${dot.y}l${label.leader.join(" ")}` }),
          svg("circle", { cx: dot.x, cy: dot.y, r: 4 }, svg("title", {}, word)),
          label && svg("text", { x: label.x, y: label.y }, word),
        );
      };
      frame.replaceChildren(svg("svg", {}, points.map(mark)));
      const hidden = dots.filter(
        (dot, place) => !labels[place] && dot.x > 0 && dot.x < width && dot.y > 0 && dot.y < height,
      );
      status.textContent = hidden.length > 0 ? say("map.hidden", number(hidden.length)) : say("map.help");
    };
    draw();
  });

  const show = () => {
    draw();
    clearTimeout(timer);
    const value = zoom === 1 && x === 0 && y === 0 ? "" : [zoom, x, y].map((it) => Number(it.toPrecision(4))).join("_");
    timer = setTimeout(() => frame.isConnected && note({ zoom: value }), 150);
  };
  /** @type {Parameters<typeof listen>[1]} */
  const move = (shift, factor = 1, about = [0, 0]) => {
    const before = fit * zoom;
    zoom = Math.max(0.5, Math.min(60, zoom * factor));
    x += (about[0] - shift[0]) / before - about[0] / (fit * zoom);
    y -= (about[1] - shift[1]) / before - about[1] / (fit * zoom);
    show();
  };
  const reset = () => {
    [zoom, x, y] = [1, 0, 0];
    show();
  };
  listen(frame, move);
  const buttons = [
    html("button", { "aria-label": say("map.out"), onclick: () => move([0, 0], 1 / 1.4) }, "−"),
    html("button", { "aria-label": say("map.in"), onclick: () => move([0, 0], 1.4) }, "+"),
    html("button", { onclick: reset }, say("map.fit")),
  ];
  return { frame, buttons, status };
}
