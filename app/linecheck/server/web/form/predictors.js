// The columns that may explain the outcome, the shape of each one's effect, and their interactions.

import { canPredict, isTime } from "../model/columns.js";
import { TYPED } from "../model/formula.js";
import { withEntry } from "../model/settings.js";
import { Adder, Select, Tick } from "../parts/fields.js";
import { RemovableChip } from "../parts/model-name.js";
import { html } from "../vendor/htm-preact.js";

const NUMBER_SHAPES = { plain: "straight line", log: "log", curve: "curve", category: "categories" };
const DATE_SHAPES = { plain: "trend", curve: "curve", month: "month", weekday: "weekday" };
const ORDERED_SHAPES = { lag: "step before", change: "change" };
// Pairs grow with the square of the predictors, and beyond this many are easier typed than found.
const MOST_PREDICTORS_PAIRED = 12;

export function Predictors(editor) {
  const { columns, formula, model, setModel } = editor;
  const { outcome, predictors } = formula;
  const isOffered = (column) => predictors.includes(column.name) || (canPredict(column) && column.name !== outcome);
  const tick = (name, isTicked) =>
    setModel({
      formula: isTicked ? formula.withPredictor(name) : formula.withoutPredictor(name),
      reference_levels: withEntry(model.reference_levels, name, null),
    });
  const predictor = (column) => {
    const isUsed = predictors.includes(column.name);
    return html`
      <div class="predictor" key=${column.name}>
        <${Tick} isTicked=${isUsed} onTick=${(isTicked) => tick(column.name, isTicked)}>${column.name}<//>
        ${isUsed && html`<${isTime(column) ? Shape : ReferenceLevel} column=${column} ...${editor} />`}
      </div>
    `;
  };
  return html`
    <fieldset>
      <legend>Predictors</legend>
      <div id="predictors">${columns.filter(isOffered).map(predictor)}</div>
      <${Interactions} ...${editor} />
    </fieldset>
  `;
}

function Shape({ column, model, formula, setFormula }) {
  const shape = formula.shapeOf(column.name);
  const isOrdered = model.order_by || model.rows_in_time_order;
  // Through two values, every shape is the same line.
  if (column.distinct === 2 && shape === "plain" && !isOrdered) return null;
  const shapes = column.type === "date" ? DATE_SHAPES : { ...NUMBER_SHAPES, ...(isOrdered && ORDERED_SHAPES) };
  return html`
    <${Select}
      aria-label="The shape of the effect of ${column.name}"
      value=${shape}
      choices=${[...Object.entries(shapes), shape === TYPED && [TYPED, "as typed"]]}
      onChoose=${(chosen) => setFormula(formula.withShape(column.name, chosen))}
    />
  `;
}

function ReferenceLevel({ column, model, setModel }) {
  // The service lists a category's levels in order, but not those of a column that is only declared one.
  if (column.type !== "category" || !column.levels) return null;
  const { levels } = column;
  const choose = (level) => {
    const reference_levels = withEntry(model.reference_levels, column.name, level === levels[0] ? null : level);
    setModel({ reference_levels });
  };
  return html`
    <${Select}
      aria-label="The level of ${column.name} that the others are compared with"
      value=${new Map(Object.entries(model.reference_levels ?? {})).get(column.name)}
      choices=${levels.map((level) => [level, `vs ${level}`])}
      onChoose=${choose}
    />
  `;
}

function Interactions({ formula, setFormula }) {
  const { predictors } = formula;
  const paired = predictors.slice(0, MOST_PREDICTORS_PAIRED);
  const pairs = paired.flatMap((one, i) => paired.slice(i + 1).map((other) => [one, other]));
  const chip = (term) =>
    html`<${RemovableChip} phrase=${term} onRemove=${() => setFormula(formula.withoutInteraction(term))} />`;
  const adder = html`
    <${Adder}
      label="Let one effect depend on another"
      choices=${pairs.map((pair, i) => [i, pair.join(" by ")])}
      onAdd=${(i) => setFormula(formula.withInteraction(...pairs[i]))}
    />
  `;
  return html`<div class="row">${formula.interactions.map(chip)}</div>${pairs.length > 0 && adder}`;
}
