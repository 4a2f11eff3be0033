// Every pair of a few columns, on small canvases. Choosing a plot enlarges it; the model changes only on request.

import { canBeOutcome, isTime, levelsOf } from "../model/columns.js";
import { withOutcomeOf } from "../model/outcomes.js";
import { quoted } from "../model/syntax.js";
import { Button, Card, Dialog } from "../parts/basics.js";
import { html, useEffect, useRef, useState } from "../vendor/htm-preact.js";

const MOST_COLUMNS = 6;
const MOST_LEVELS = 12;
const CROWD = 300;
const SMALL = { width: 320, height: 240, radius: 3.6 };
const LARGE = { width: 1200, height: 800, radius: 7 };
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
    if (up === across) return html`<div>${up.name}</div>`;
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
  const pair = `${quoted(up.name)} ~ ${quoted(across.name)}`;
  const canAdd = up.name === formula.outcome && !formula.predictors.includes(across.name);
  return html`
    <${Dialog} title="${up.name} against ${across.name}" onClose=${onClose}>
      <${Scatter} table=${table} up=${up} across=${across} size=${LARGE} />
      <div class="row">
        ${canAdd && offer(`Add ${across.name} to the model`, { formula: formula.withPredictor(across.name) })}
        ${canBeOutcome(up) && offer(`Replace the formula by ${pair}`, withOutcomeOf(table, model, pair))}
      </div>
    <//>
  `;
}

function Scatter({ table, up, across, size: { width, height, radius } }) {
  const canvas = useRef();
  const [xs, ys] = [placesOf(table, across), placesOf(table, up)];
  useEffect(() => {
    const pen = canvas.current.getContext("2d");
    const isCrowded = xs.length > CROWD;
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = `rgb(59 98 133 / ${isCrowded ? 0.35 : 0.7})`;
    const isTaken = new Uint8Array(width * height);
    xs.forEach((share, i) => {
      const [x, y] = [share * width, (1 - ys[i]) * height];
      const spot = Math.round(y / radius) * width + Math.round(x / radius);
      if (Number.isNaN(spot) || (xs.length > THRONG && isTaken[spot])) return;
      isTaken[spot] = 1;
      pen.beginPath();
      pen.arc(x, y, isCrowded ? 0.7 * radius : radius, 0, 2 * Math.PI);
      pen.fill();
    });
  }, [xs, ys]);
  return html`<canvas ref=${canvas} width=${width} height=${height} />`;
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
