// Every pair of a few columns, on small canvases.

import { $, fill, h } from "./dom.js";

const MOST_COLUMNS = 6, MOST_POINTS = 1500, MOST_LEVELS = 12;
const WIDTH = 320, HEIGHT = 240, MARGIN = 16;

export function showPairs({ columns, data, rows }, first, onChoose) {
  const drawable = columns.filter((c) => !c.problem && c.distinct > 1 && (["number", "date"].includes(c.type) || c.distinct <= MOST_LEVELS));
  const shown = drawable.toSorted((a, b) => first.includes(b.name) - first.includes(a.name)).slice(0, MOST_COLUMNS);
  const step = Math.ceil(rows / MOST_POINTS);
  const places = new Map(shown.map((column) => [column, scaled(column, data[column.name].filter((_, i) => i % step === 0))]));
  const cell = (up, across) => {
    if (up === across) return h("div", null, up.name);
    const name = `${up.name} against ${across.name}`;
    const properties = { type: "button", title: name, "aria-label": name, disabled: up.type !== "number" };
    return h("button", { ...properties, onclick: () => onChoose(up.name, across.name) }, scatter(places.get(across), places.get(up)));
  };
  $("#pairs").style.gridTemplateColumns = `repeat(${shown.length}, minmax(0, 240px))`;
  fill("#pairs", shown.map((up) => shown.map((across) => cell(up, across))));
  const some = drawable.length > shown.length ? ` Shown: ${shown.length} of ${drawable.length} columns, the model's first.` : "";
  fill("#pairs-about", `Look for bends, fans and stray points. Choose a plot to model its row by its column.${some}`);
}

/** From 0 to 1, with NaN for a gap. A category's rows are spread a little around their level. */
function scaled({ type }, cells) {
  const levels = [...new Set(cells)].sort();
  const place = { number: Number, date: Date.parse }[type] ?? ((cell, i) => levels.indexOf(cell) + ((i * 0.618) % 1) * 0.4);
  const values = cells.map((cell, i) => (cell === null ? NaN : place(cell, i)));
  const known = values.filter((value) => !Number.isNaN(value));
  const low = Math.min(...known), span = Math.max(...known) - low || 1;
  return values.map((value) => (value - low) / span);
}

function scatter(xs, ys) {
  const canvas = h("canvas", { width: WIDTH, height: HEIGHT });
  const pen = canvas.getContext("2d");
  pen.fillStyle = `rgb(59 98 133 / ${xs.length > 300 ? 0.35 : 0.7})`;
  xs.forEach((x, i) => {
    pen.beginPath();
    pen.arc(MARGIN + x * (WIDTH - 2 * MARGIN), HEIGHT - MARGIN - ys[i] * (HEIGHT - 2 * MARGIN), xs.length > 300 ? 2.6 : 3.6, 0, 7);
    pen.fill();
  });
  return canvas;
}
