// Draws the service's Vega-Lite specs, so that a kind of plot that this page has never heard of draws like any other.

import { html, useContext, useEffect, useRef } from "../vendor/htm-preact.js";
import { Button, saveFile } from "./basics.js";
import { PointContext, pointHandlers } from "./points.js";

const HEIGHT = 250;
// A plot with a row for each category is as tall as they need.
const ROWS = { axis: 60, each: 22, wrapped: 32, fewest: 3 };
// A report has a dozen charts or more, so each is drawn only when it comes this near the screen.
const NEAR = { rootMargin: "500px" };
// `ast` interprets a spec's expressions, so that the page needs no eval.
const EMBEDDING = { renderer: "svg", actions: false, tooltip: false, ast: true };
const SAVED = { width: 520, scale: 3 };
const FITTED = { title: undefined, background: null, autosize: { type: "fit", contains: "padding" } };

export function Chart({ spec, height = HEIGHT, changes, ...properties }) {
  const box = useRef();
  useEffect(() => {
    const canvas = box.current.appendChild(document.createElement("div"));
    let drawing;
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      drawing = draw(canvas, { ...spec, ...FITTED, width: "container", height, ...changes });
    }, NEAR);
    watcher.observe(box.current);
    // Vega follows only the window's width, but a chart's own changes when another comes beside it.
    const resizer = new ResizeObserver(([{ contentRect }]) =>
      drawing?.then((view) => contentRect.width > 0 && view.width(contentRect.width).runAsync()),
    );
    resizer.observe(box.current);
    return () => {
      resizer.disconnect();
      watcher.disconnect();
      canvas.remove();
      drawing?.then((view) => view.finalize());
    };
  }, [spec]);
  return html`<div class="chart" ref=${box} style=${{ minHeight: `${height}px` }} ...${properties} />`;
}

async function draw(canvas, spec) {
  const { view } = await vegaEmbed(canvas, spec, EMBEDDING);
  for (const dot of canvas.querySelectorAll(".mark-symbol.role-mark path")) {
    const { row } = dot.__data__.datum;
    if (row !== undefined) dot.dataset.row = row;
  }
  canvas.dataset.drawn = "";
  return view;
}

/** Draws the plot anew on white paper, with its title, whatever the screen's width and theme. */
async function save({ id, title, vega_lite: spec }, format) {
  const config = { ...spec.config, title: { ...spec.config.title, limit: 0 } };
  const onPaper = { ...spec, title, config, width: SAVED.width, background: "white" };
  const { view } = await vegaEmbed(document.createElement("div"), onPaper, EMBEDDING);
  const content = format === "SVG" ? await view.toSVG() : await asPng(await view.toCanvas(SAVED.scale));
  view.finalize();
  saveFile(`${id}.${format.toLowerCase()}`, content);
}

export const asPng = (canvas) => new Promise((resolve) => canvas.toBlob(resolve));

export function Figure({ plot, caption = plot.how_to_read }) {
  const showPoint = useContext(PointContext);
  const hasRows = plot.layers.some((layer) => layer.row);
  const behaviour = hasRows ? pointHandlers(plot.title, showPoint) : { role: "img", "aria-label": plot.title };
  const { categories } = plot.y;
  const isWrapped = plot.vega_lite.params?.some(({ name, value }) => name === "y_names" && value.some(Array.isArray));
  const each = isWrapped ? ROWS.wrapped : ROWS.each;
  const height = categories ? ROWS.axis + each * Math.max(categories.length, ROWS.fewest) : HEIGHT;
  const saver = (format) => html`
    <${Button} class="link" aria-label="Save ${plot.title} as ${format}" onClick=${() => save(plot, format)}>
      ${format}
    <//>
  `;
  return html`
    <figure data-plot=${plot.id}>
      <h3>${plot.title}</h3>
      <${Chart} spec=${plot.vega_lite} height=${height} ...${behaviour} />
      <figcaption class="quiet">
        ${caption} <span class="save">Save as ${saver("SVG")} ${saver("PNG")}</span>
      </figcaption>
    </figure>
  `;
}

export const Figures = ({ plots }) =>
  plots.length > 0 && html`<div class="plots">${plots.map((plot) => html`<${Figure} plot=${plot} />`)}</div>`;
