// One table of benchmark scores, sorted by any column.

import { html } from "../dom.js";
import { number, percent, say } from "../language.js";
import { current, note } from "../state.js";

/**
 * @typedef {{ model: string, task: string, metric: string, lower_is_better: boolean, value: number?,
 *   interval: number[]?, coverage: number }} Score
 */

const COLUMNS = /** @type {const} */ (["model", "task", "metric", "value", "coverage"]);

/** @param {Score} score */
function row({ model, task, metric, lower_is_better, value, interval, coverage }) {
  const range = interval && interval.map((end) => number(end, 3)).join(" – ");
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, model),
    html("td", {}, task),
    html("td", {}, lower_is_better ? say("models.lower", metric) : metric),
    html(
      "td",
      {},
      value === null ? "–" : number(value, 3),
      range && html("small", { title: say("models.interval") }, range),
    ),
    html("td", {}, percent(coverage)),
  );
}

/** @param {Score[]} scores */
export function scoreTable(scores) {
  const [body, headings] = [html("tbody"), COLUMNS.map(() => html("th", { scope: "col" }))];

  /** Sorting is stable, so the columns chosen before break ties. They are `sort` in the address, with `-` for descending. */
  function draw() {
    const order = (current().values.get("sort") ?? "").split(" ");
    const sorted = [...scores];
    for (const key of order) {
      const column = COLUMNS.find((name) => name === key.replace("-", ""));
      if (!column) continue;
      const compare = (/** @type {Score} */ a, /** @type {Score} */ b) => {
        const [x, y] = [a[column] ?? -Number.MAX_VALUE, b[column] ?? -Number.MAX_VALUE];
        return typeof x === "string" ? x.localeCompare(String(y), "tr") : x - Number(y);
      };
      sorted.sort((a, b) => (key.startsWith("-") ? compare(b, a) : compare(a, b)));
    }
    body.replaceChildren(...sorted.map(row));
    COLUMNS.forEach((name, place) => {
      const direction = { [name]: "ascending", [`-${name}`]: "descending" }[order[order.length - 1]];
      headings[place].setAttribute("aria-sort", direction ?? "none");
    });
  }

  /** @param {string} name */
  function sortBy(name) {
    const order = (current().values.get("sort") ?? "").split(" ").filter(Boolean);
    const [first, second] = ["value", "coverage"].includes(name) ? [`-${name}`, name] : [name, `-${name}`];
    const others = order.filter((key) => key !== first && key !== second);
    note({ sort: [...others, order.at(-1) === first ? second : first].join(" ") });
    draw();
  }

  COLUMNS.forEach((name, place) => {
    const text = say(name === "model" ? name : `models.${name}`);
    headings[place].append(html("button", { onclick: () => sortBy(name) }, text));
  });
  draw();
  const table = html("table", { class: "scores" }, html("thead", {}, html("tr", {}, headings)), body);
  return html("div", { class: "scrolls", tabindex: 0, role: "region", "aria-label": say("models.scores") }, table);
}
