// How the data were collected: in time, in groups, at places, and with weights.

import { canStructureErrors, isOrdered } from "../model/choices.js";
import { canGroup, isNumber, isTime, namesOf, rangeOf } from "../model/columns.js";
import { WEIGHT_TYPES } from "../model/settings.js";
import { quoted } from "../model/syntax.js";
import { Choice, Entry, Tick } from "../parts/fields.js";
import { html } from "../vendor/htm-preact.js";
import { Groups } from "./groups.js";

const AS_THE_ROWS_STAND = Symbol("rows in time order");
const MOST_SPREADS = 100;
const AXES = { degrees: ["longitude", "latitude"], plane: ["x", "y"] };
const AXIS_LABELS = { longitude: "Longitude", latitude: "Latitude", x: "East", y: "North" };
const LIKELY_NAMES = { longitude: /^(lon|lng)/i, latitude: /^lat/i, x: /^(x|east)/i, y: /^(y|north)/i };

export function Design(editor) {
  // Standard errors that were chosen for one design must not outlive it.
  const setDesign = (changes) => editor.setModel({ ...changes, standard_errors: null });
  const parts = [Order, CarryOver, Groups, Spread, Places, Weights];
  return html`
    <h2>How were the data collected?</h2>
    ${parts.map((Part) => html`<${Part} ...${editor} setDesign=${setDesign} />`)}
  `;
}

export function Order({ columns, model, name = "/model/order_by", setDesign }) {
  const times = namesOf(columns.filter(isTime)).map((time) => [time, `Yes, by ${time}`]);
  const choose = (order) =>
    setDesign({
      order_by: order === AS_THE_ROWS_STAND ? null : order,
      rows_in_time_order: order === AS_THE_ROWS_STAND,
      ...(order === null && { period: null, correlation: null }),
    });
  return html`
    <${Choice}
      label="Over time"
      name=${name}
      value=${model.rows_in_time_order ? AS_THE_ROWS_STAND : model.order_by}
      choices=${[[null, "No, or not known"], [AS_THE_ROWS_STAND, "Yes, in the order of the rows"], ...times]}
      onChoose=${choose}
    />
  `;
}

function CarryOver(editor) {
  const { model, setModel } = editor;
  if (!model.correlation && !(isOrdered(model) && canStructureErrors(editor))) return null;
  const tick = (isTicked) => setModel({ correlation: isTicked ? "ar1" : null });
  return html`
    <div class="dependent">
      <${Tick} isTicked=${Boolean(model.correlation)} onTick=${tick}>Let errors carry over in time (AR1)<//>
    </div>
  `;
}

function Spread(editor) {
  const { columns, model, formula, setModel } = editor;
  const isFew = (column) => canGroup(column) && column.distinct <= MOST_SPREADS && column.name !== formula.outcome;
  const offered = canStructureErrors(editor) ? namesOf(columns.filter(isFew)) : [];
  if (!model.variance_by && offered.length === 0) return null;
  return html`
    <${Choice}
      label="With a spread of its own for each"
      name="/model/variance_by"
      value=${model.variance_by}
      choices=${[[null, "No: one spread for all rows"], ...offered]}
      onChoose=${(variance_by) => setModel({ variance_by })}
    />
  `;
}

function Places({ columns, model: { coordinates }, setDesign }) {
  const numbers = namesOf(columns.filter(isNumber));
  const system = Object.keys(AXES).find((name) => coordinates?.[AXES[name][0]]) ?? null;
  const likelyColumn = (axis, i) => [axis, numbers.find((name) => LIKELY_NAMES[axis].test(name)) ?? numbers[i]];
  const axisChoice = (axis) => html`
    <${Choice}
      label=${AXIS_LABELS[axis]}
      value=${coordinates[axis]}
      choices=${numbers}
      onChoose=${(column) => setDesign({ coordinates: { ...coordinates, [axis]: column } })}
    />
  `;
  if (numbers.length < 2) return null;
  return html`
    <${Choice}
      label="At places on a map"
      name="/model/coordinates"
      value=${system}
      choices=${[
        [null, "No"],
        ["degrees", "Yes, in longitude and latitude"],
        ["plane", "Yes, on a flat grid"],
      ]}
      onChoose=${(chosen) => setDesign({ coordinates: chosen && Object.fromEntries(AXES[chosen].map(likelyColumn)) })}
    />
    ${system && html`<div class="pair">${AXES[system].map(axisChoice)}</div>`}
  `;
}

function Weights({ table, columns, model, formula, setModel, setDesign }) {
  const suits = {
    sampling: formula.randomGroups.length === 0 && !model.variance_by && !model.correlation,
    frequency: !model.correlation,
  };
  const isOffered = ([name]) => name === model.weight_type || (suits[name] ?? true);
  const weights = columns.filter((column) => isNumber(column) && rangeOf(table, column).low >= 0);
  const type = html`
    <${Choice}
      label="The weights say"
      name="/model/weight_type"
      value=${model.weight_type}
      choices=${Object.entries(WEIGHT_TYPES).filter(isOffered)}
      onChoose=${(weight_type) => setDesign({ weight_type })}
    />
  `;
  return html`
    <${Entry}
      label="With weights"
      name="/model/weights"
      list="weight-columns"
      placeholder="No. Or a column, or 1/column"
      value=${model.weights}
      onType=${(text) => setModel({ weights: text })}
    />
    <datalist id="weight-columns">
      ${namesOf(weights).map((name) => html`<option value=${quoted(name)} />`)}
    </datalist>
    ${(model.weights || (model.weight_type ?? "precision") !== "precision") && type}
  `;
}
