// Draws the service's Vega-Lite specs, and links their points by row.

import { $, fill, h, quiet } from "./dom.js";

const HEIGHT = 250;
const views = new Set();
let rows = { describe: () => [], leaveOut: () => {} };

/** `describe(row)` gives a tooltip's lines; `leaveOut(row)` acts on a click. */
export function linkRows(handlers) {
  rows = handlers;
  mark(null);
}

export function plotFigure(plot, title = plot.title) {
  const drawn = chart(plot.vega_lite, { height: HEIGHT });
  if (plot.layers.some((layer) => layer.row)) makeRowsReachable(drawn, title);
  return h("figure", { "data-plot": plot.id }, h("h3", null, title), drawn, h("figcaption", null, quiet(plot.how_to_read)));
}

export function chart(spec, changes) {
  const element = h("div", { className: "chart" });
  // Drawn once it has a width, which in a closed <details> is only when that is opened.
  const watcher = new ResizeObserver(async () => {
    if (!element.clientWidth) return;
    watcher.disconnect();
    const fitted = { ...spec, title: undefined, width: "container", autosize: { type: "fit", contains: "padding" }, ...changes };
    // `ast` interprets expressions, so the page needs no eval.
    const { view } = await vegaEmbed(element, fitted, { renderer: "svg", actions: false, tooltip: false, ast: true });
    for (const dot of element.querySelectorAll(".mark-symbol.role-mark path")) {
      if (dot.__data__.datum.row !== undefined) dot.dataset.row = dot.__data__.datum.row;
    }
    element.dataset.drawn = "";
    views.add(view);
    for (const old of [...views].filter((other) => !other.container()?.isConnected)) {
      old.finalize();
      views.delete(old);
    }
  });
  watcher.observe(element);
  return element;
}

function makeRowsReachable(element, title) {
  Object.assign(element, { tabIndex: 0, role: "group" });
  element.dataset.name = `${title}. Arrow keys move between rows; Enter leaves one out.`;
  element.onfocus = () => element.setAttribute("aria-label", element.dataset.name);
  const dotOf = (event) => event.target.closest("[data-row]");
  element.onpointerover = (event) => mark(dotOf(event));
  element.onpointerleave = element.onblur = () => mark(null);
  element.onclick = (event) => dotOf(event) && rows.leaveOut(Number(dotOf(event).dataset.row));
  element.onkeydown = (event) => {
    const current = element.querySelector(".marked");
    if (event.key === "Enter" && current) return rows.leaveOut(Number(current.dataset.row));
    if (event.key === "Escape") return mark(null);
    const [axis, step] = { ArrowRight: ["x", 1], ArrowLeft: ["x", -1], ArrowUp: ["y", 1], ArrowDown: ["y", -1] }[event.key] ?? [];
    if (!axis) return;
    event.preventDefault();
    const dots = [...element.querySelectorAll("[data-row]")].sort((a, b) => a.__data__.datum[axis] - b.__data__.datum[axis]);
    mark(dots.at(current ? (dots.indexOf(current) + step) % dots.length : Math.min(step, 0)));
  };
}

function mark(dot) {
  for (const old of document.querySelectorAll(".marked")) old.classList.remove("marked");
  const tip = $("#tip");
  tip.hidden = !dot;
  if (!dot) return;
  for (const twin of document.querySelectorAll(`[data-row="${dot.dataset.row}"]`)) twin.classList.add("marked");
  const [name, ...values] = rows.describe(Number(dot.dataset.row));
  fill("#tip", h("b", null, name), values.map((line) => h("div", null, line)), h("i", null, "Click or press Enter to leave it out"));
  const { right, left, top } = dot.getBoundingClientRect();
  const fitsRight = right + tip.offsetWidth + 20 < innerWidth;
  tip.style.left = `${Math.max(fitsRight ? right + 12 : left - tip.offsetWidth - 12, 4)}px`;
  tip.style.top = `${Math.min(top, innerHeight - tip.offsetHeight - 8)}px`;
}
