// The columns that may explain the outcome, the shape of each one's effect, and their interactions.

import { hasLevels, isOrdered } from "../model/choices.js";
import { canPredict, isTime, levelsOf, rangeOf } from "../model/columns.js";
import { TYPED } from "../model/formula.js";
import { entryOf, withEntry } from "../model/settings.js";
import { namesIn } from "../model/syntax.js";
import { Adder, Select, Tick } from "../parts/fields.js";
import { RemovableChip } from "../parts/model-name.js";
import { html } from "../vendor/htm-preact.js";

const NUMBER_SHAPES = { plain: "straight line", log: "log", curve: "curve", category: "categories" };
const DATE_SHAPES = { plain: "trend", curve: "curve", month: "month", weekday: "weekday" };
const ORDERED_SHAPES = { lag: "step before", change: "change" };
// Pairs grow with the square of the predictors, and beyond this many are easier typed than found.
const MOST_PREDICTORS_PAIRED = 12;
const MOST_LEVELS = 100;
const FEWEST_FOR_A_CURVE = 4;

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
        ${isUsed && isTime(column) && html`<${Shape} column=${column} ...${editor} />`}
        ${isUsed && hasLevels(column, formula) && html`<${ReferenceLevel} column=${column} ...${editor} />`}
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

function Shape({ table, column, model, formula, setFormula }) {
  const shape = formula.shapeOf(column.name);
  // Through two values, every shape is the same line.
  if (column.distinct === 2 && shape === "plain" && !isOrdered(model)) return null;
  const shapes = column.type === "date" ? DATE_SHAPES : { ...NUMBER_SHAPES, ...(isOrdered(model) && ORDERED_SHAPES) };
  const suits = {
    log: rangeOf(table, column).low > 0,
    curve: column.distinct >= FEWEST_FOR_A_CURVE,
    category: column.distinct <= MOST_LEVELS && column.distinct < column.rows - column.missing,
  };
  const offered = Object.entries(shapes).filter(([name]) => name === shape || (suits[name] ?? true));
  return html`
    <${Select}
      aria-label="The shape of the effect of ${column.name}"
      value=${shape}
      choices=${[...offered, shape === TYPED && [TYPED, "as typed"]]}
      onChoose=${(chosen) => setFormula(formula.withShape(column.name, chosen))}
    />
  `;
}

function ReferenceLevel({ table, column, model, setModel }) {
  if (column.type === "boolean" || column.distinct > MOST_LEVELS) return null;
  const levels = levelsOf(table, column);
  const choose = (level) => {
    const reference_levels = withEntry(model.reference_levels, column.name, level === levels[0] ? null : level);
    setModel({ reference_levels });
  };
  return html`
    <${Select}
      aria-label="The level of ${column.name} that the others are compared with"
      value=${entryOf(model.reference_levels, column.name)?.toString()}
      choices=${levels.map((level) => [level, `vs ${level}`])}
      onChoose=${choose}
    />
  `;
}

function Interactions({ formula, setFormula }) {
  const { predictors } = formula;
  const paired = predictors.slice(0, MOST_PREDICTORS_PAIRED);
  const isCrossed = (pair) => formula.interactions.some((term) => pair.every((name) => namesIn(term).includes(name)));
  const pairs = paired
    .flatMap((one, i) => paired.slice(i + 1).map((other) => [one, other]))
    .filter((pair) => !isCrossed(pair));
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
