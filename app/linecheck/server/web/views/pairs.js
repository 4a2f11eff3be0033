// Every pair of a few columns, on small canvases. Choosing a plot enlarges it; the model changes only on request.

import { canBeOutcome, isTime, levelsOf } from "../model/columns.js";
import { withOutcomeOf } from "../model/outcomes.js";
import { quoted } from "../model/syntax.js";
import { Button, Card, Dialog, breakable, saveFile } from "../parts/basics.js";
import { asPng } from "../parts/chart.js";
import { cellText } from "../parts/words.js";
import { html, useEffect, useRef, useState } from "../vendor/htm-preact.js";

const MOST_COLUMNS = 6;
const MOST_LEVELS = 12;
const CROWD = 300;
const SMALL = { width: 320, height: 240, radius: 3.6 };
const LARGE = { width: 1200, height: 800, radius: 7, gutter: 70 };
// Beyond this many rows, a dot is not drawn where one already lies. So no row is lost, however many there are.
const THRONG = 1500;
const MARGIN = 0.05;
// Multiples of this spread evenly between 0 and 1, so a level's rows do not hide each other.
const GOLDEN_RATIO = 0.618;

export function Pairs({ table, columns, formula, model, setModel }) {
  const [enlarged, enlarge] = useState(null);
  const drawable = columns.filter((column) => isTime(column) || column.distinct <= MOST_LEVELS);
  const used = [formula.outcome, ...formula.predictors];
  const isUsed = (column) => used.includes(column.name);
  const wanted = drawable.toSorted((one, other) => isUsed(other) - isUsed(one)).slice(0, MOST_COLUMNS);
  const shown = drawable.filter((column) => wanted.includes(column));
  if (shown.length < 2) return null;

  const cell = (up, across) => {
    if (up === across) return html`<div><span>${breakable(up.name)}</span></div>`;
    const name = `${up.name} against ${across.name}`;
    return html`
      <${Button} title=${name} aria-label=${name} onClick=${() => enlarge({ up, across })}>
        <${Scatter} table=${table} up=${up} across=${across} size=${SMALL} />
      <//>
    `;
  };
  const some =
    drawable.length > shown.length &&
    ` These are ${shown.length} of ${drawable.length} columns, the model's among them.`;
  return html`
    <${Card} id="in-pairs" title="The columns in pairs">
      <p class="quiet">Look for bends, fans and stray points. Choose a plot to enlarge it.${some}</p>
      <div id="pairs" style=${{ "--columns": shown.length }}>
        ${shown.map((up) => shown.map((across) => cell(up, across)))}
      </div>
      ${
        enlarged &&
        html`<${Enlarged} ...${{ ...enlarged, table, formula, model, setModel }} onClose=${() => enlarge(null)} />`
      }
    <//>
  `;
}

function Enlarged({ up, across, table, formula, model, setModel, onClose }) {
  const offer = (text, changes) => {
    const accept = () => {
      setModel(changes);
      onClose();
    };
    return html`<${Button} onClick=${accept}>${text}<//>`;
  };
  const save = async ({ target }) =>
    saveFile(`${up.name} against ${across.name}.png`, await asPng(target.closest("dialog").querySelector("canvas")));
  const pair = `${quoted(up.name)} ~ ${quoted(across.name)}`;
  const canAdd = up.name === formula.outcome && !formula.predictors.includes(across.name);
  return html`
    <${Dialog} title="${up.name} against ${across.name}" onClose=${onClose}>
      <${Scatter} table=${table} up=${up} across=${across} size=${LARGE} />
      <div class="row">
        ${canAdd && offer(`Add ${across.name} to the model`, { formula: formula.withPredictor(across.name) })}
        ${canBeOutcome(up) && offer(`Replace the formula by ${pair}`, withOutcomeOf(table, model, pair))}
        <${Button} class="link" onClick=${save}>Save as PNG<//>
      </div>
    <//>
  `;
}

function Scatter({ table, up, across, size }) {
  const canvas = useRef();
  const [xs, ys] = [placesOf(table, across), placesOf(table, up)];
  const { width, height, gutter = 0 } = size;
  useEffect(() => {
    const pen = canvas.current.getContext("2d");
    pen.reset();
    pen.translate(gutter, 0);
    if (gutter) drawAxes(pen, size, marksOn(table, across), marksOn(table, up));
    drawDots(pen, size, xs, ys);
  }, [xs, ys]);
  return html`<canvas ref=${canvas} width=${width + gutter} height=${height + gutter} />`;
}

function drawDots(pen, { width, height, radius }, xs, ys) {
  const isCrowded = xs.length > CROWD;
  const isTaken = new Uint8Array(width * height);
  pen.fillStyle = `rgb(59 98 133 / ${isCrowded ? 0.35 : 0.7})`;
  xs.forEach((share, i) => {
    const [x, y] = [share * width, (1 - ys[i]) * height];
    const spot = Math.round(y / radius) * width + Math.round(x / radius);
    if (Number.isNaN(spot) || (xs.length > THRONG && isTaken[spot])) return;
    isTaken[spot] = 1;
    pen.beginPath();
    pen.arc(x, y, isCrowded ? 0.7 * radius : radius, 0, 2 * Math.PI);
    pen.fill();
  });
}

function drawAxes(pen, { width, height, gutter }, across, up) {
  pen.fillStyle = "white";
  pen.fillRect(-gutter, 0, width + gutter, height + gutter);
  Object.assign(pen, { fillStyle: "#394452", strokeStyle: "#b8c0cc", font: "22px system-ui", textAlign: "center" });
  pen.strokeRect(0, 0, width, height);
  const write = ({ name, marks }, length, markLine, nameLine) => {
    const room = Math.min(length / marks.length, 2 * MARGIN * length + gutter);
    for (const [share, text] of marks) pen.fillText(text, share * length, markLine, room);
    pen.fillText(name, length / 2, nameLine, length);
  };
  write(across, width, height + 26, height + 58);
  pen.save();
  pen.translate(0, height);
  pen.rotate(-Math.PI / 2);
  write(up, height, -10, -42);
  pen.restore();
}

/** `[share, text]` for each level of a category, or for the ends of a number's range. */
function marksOn(table, column) {
  const [places, cells] = [placesOf(table, column), table.data[column.name]];
  const known = [...cells.keys()].filter((row) => cells[row] !== null).sort((a, b) => places[a] - places[b]);
  const levels = () => [...Map.groupBy(known, (row) => cells[row]).values()].map((rows) => rows[rows.length >> 1]);
  const rows = isTime(column) ? [known[0], known.at(-1)] : levels();
  return { name: column.name, marks: rows.map((row) => [places[row], cellText(cells[row])]) };
}

const knownPlaces = new WeakMap();

/** Between 0 and 1 for every row, with NaN for a gap. */
function placesOf(table, column) {
  const cells = table.data[column.name];
  if (knownPlaces.has(cells)) return knownPlaces.get(cells);
  const levels = isTime(column) ? [] : levelsOf(table, column);
  const nearLevel = (cell, i) =>
    (cell === true ? 1 : Math.max(levels.indexOf(cell), 0)) + 0.4 * ((i * GOLDEN_RATIO) % 1);
  const place = { number: Number, date: Date.parse }[column.type] ?? nearLevel;
  const values = Float64Array.from(cells, (cell, i) => (cell === null ? NaN : place(cell, i)));
  const low = values.reduce((least, value) => (value < least ? value : least), Infinity);
  const span = values.reduce((most, value) => (value > most ? value : most), low) - low || 1;
  const places = values.map((value) => MARGIN + ((1 - 2 * MARGIN) * (value - low)) / span);
  knownPlaces.set(cells, places);
  return places;
}
