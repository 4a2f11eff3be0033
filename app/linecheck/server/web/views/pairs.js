// Every pair of a few columns, on small canvases. Choosing a plot enlarges it; the model changes only on request.

import { canBeOutcome, isTime, suggestedFamily } from "../model/columns.js";
import { TIED_TO_FAMILY } from "../model/settings.js";
import { quoted } from "../model/syntax.js";
import { Button, Card, Dialog } from "../parts/basics.js";
import { html, useEffect, useMemo, useRef, useState } from "../vendor/htm-preact.js";

const MOST_COLUMNS = 6;
const MOST_POINTS = 1500;
const MOST_LEVELS = 12;
const CROWD = 300;
const SMALL = { width: 320, height: 240, radius: 3.6 };
const LARGE = { width: 1200, height: 800, radius: 7 };
const MARGIN = 0.05;
// Multiples of this spread evenly between 0 and 1, so a level's rows do not hide each other.
const GOLDEN_RATIO = 0.618;

export function Pairs({ table, columns, formula, setModel }) {
  const [enlarged, enlarge] = useState(null);
  const drawable = columns.filter((column) => !column.problem && (isTime(column) || column.distinct <= MOST_LEVELS));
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
    <${Card} title="The columns in pairs">
      <p class="quiet">Look for bends, fans and stray points. Choose a plot to enlarge it.${some}</p>
      <div id="pairs" style=${{ "--columns": shown.length }}>
        ${shown.map((up) => shown.map((across) => cell(up, across)))}
      </div>
      ${
        enlarged && html`<${Enlarged} ...${{ ...enlarged, table, formula, setModel }} onClose=${() => enlarge(null)} />`
      }
    <//>
  `;
}

function Enlarged({ up, across, table, formula, setModel, onClose }) {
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
        ${
          canBeOutcome(up) &&
          offer(`Replace the formula by ${pair}`, {
            formula: pair,
            family: suggestedFamily(table, up.name)?.family,
            ...TIED_TO_FAMILY,
          })
        }
      </div>
    <//>
  `;
}

function Scatter({ table, up, across, size: { width, height, radius } }) {
  const canvas = useRef();
  const xs = useMemo(() => placesOf(table, across), [table, across.name]);
  const ys = useMemo(() => placesOf(table, up), [table, up.name]);
  useEffect(() => {
    const pen = canvas.current.getContext("2d");
    const isCrowded = xs.length > CROWD;
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = `rgb(59 98 133 / ${isCrowded ? 0.35 : 0.7})`;
    xs.forEach((x, i) => {
      pen.beginPath();
      pen.arc(x * width, (1 - ys[i]) * height, isCrowded ? 0.7 * radius : radius, 0, 2 * Math.PI);
      pen.fill();
    });
  }, [xs, ys]);
  return html`<canvas ref=${canvas} width=${width} height=${height} />`;
}

/** Between 0 and 1 for an even sample of the rows, with NaN for a gap. */
function placesOf(table, { name }) {
  const step = Math.ceil(table.rows / MOST_POINTS);
  const cells = table.data[name].filter((_, row) => row % step === 0);
  const levels = [...new Set(cells)].filter((cell) => cell !== null).sort();
  const nearLevel = (cell, i) => levels.indexOf(cell) + 0.4 * ((i * GOLDEN_RATIO) % 1);
  const place = { number: Number, date: Date.parse }[table.types[name]] ?? nearLevel;
  const values = cells.map((cell, i) => (cell === null ? NaN : place(cell, i)));
  const known = values.filter((value) => !Number.isNaN(value));
  const low = Math.min(...known);
  const span = Math.max(...known) - low || 1;
  return values.map((value) => MARGIN + ((1 - 2 * MARGIN) * (value - low)) / span);
}
