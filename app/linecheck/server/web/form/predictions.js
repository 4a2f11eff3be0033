// The form for judging predictions. It has no button: the result is always that of what it holds.

import { canBeOutcome, canGroup, canPredict, isNumber, levelsOf, namesOf, rangeOf } from "../model/columns.js";
import { runsOfDraws } from "../model/predictions.js";
import { WEIGHT_TYPES, entryOf } from "../model/settings.js";
import { Fold } from "../parts/basics.js";
import { Choice, Tick } from "../parts/fields.js";
import { figure } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";
import { Order } from "./design.js";

const QUANTILES = [0.01, 0.025, 0.05, 0.1, 0.2, 0.25, 0.5, 0.75, 0.8, 0.9, 0.95, 0.975, 0.99];
// The first is the default.
const LEVELS = [0.95, 0.99, 0.9, 0.8, 0.5];
const TIED_TO_OBSERVED = { kind: null, quantile: null, reference_levels: null };

const percent = (share) => `${figure(100 * share)}%`;

export function PredictionsForm(editor) {
  const { table, columns, predictions, set } = editor;
  const { observed, predicted, lower, upper, weights } = predictions;
  const free = (suits, ...taken) => namesOf(columns.filter(suits)).filter((name) => !taken.includes(name));
  const numbers = free(isNumber, observed, predicted);
  const choice = (label, field, choices, more = {}) => html`
    <${Choice}
      label=${label}
      name="/predictions/${field}"
      value=${predictions[field]}
      choices=${choices}
      onChoose=${(value) => set({ [field]: value, ...more })}
    />
  `;
  const unless = (value) => !value && [null, "Choose a column"];
  const levels = LEVELS.map((level) => [level, percent(level)]);
  const groups = free(canGroup, observed, predicted);
  const weighty = free((column) => isNumber(column) && rangeOf(table, column).low >= 0, observed, predicted);
  return html`
    <form id="judge" class="card" aria-label="The predictions" onSubmit=${(event) => event.preventDefault()}>
      <h2>What do you want to judge?</h2>
      ${choice("What happened", "observed", [unless(observed), ...free(canBeOutcome, predicted)], TIED_TO_OBSERVED)}
      ${choice("What was predicted", "predicted", [unless(predicted), ...free(isNumber, observed)])}
      <${Kind} ...${editor} />
      <div class="pair">
        ${choice("Lower bound", "lower", [[null, "None"], ...numbers.filter((name) => name !== upper)])}
        ${choice("Upper bound", "upper", [[null, "None"], ...numbers.filter((name) => name !== lower)])}
      </div>
      ${(lower || upper) && choice("The bounds should hold", "level", levels)}
      <${Draws} ...${editor} />
      <h2>How were the data collected?</h2>
      <${Order} columns=${columns} model=${predictions} name="/predictions/order_by" setDesign=${set} />
      ${choice("In groups, such as people or sites", "cluster_by", [[null, "No"], ...groups])}
      ${choice("With weights", "weights", [[null, "No"], ...weighty], { weight_type: null })}
      ${weights && choice("The weights say", "weight_type", Object.entries(WEIGHT_TYPES))}
      <${Features} ...${editor} />
    </form>
  `;
}

function Kind({ table, columns, predictions, set }) {
  const column = columns.find(({ name }) => name === predictions.observed);
  if (!column) return null;
  if (column.distinct === 2) {
    const [no, yes] = levelsOf(table, column);
    const choose = (level) => set({ reference_levels: level === yes ? null : { [column.name]: yes } });
    const isSwapped = entryOf(predictions.reference_levels, column.name) === yes;
    // Of two numbers, the higher always counts as yes.
    const choices = isNumber(column) ? [yes] : [no, yes];
    const value = isSwapped ? no : yes;
    return html`<${Choice} label="A prediction is the chance of" ...${{ value, choices }} onChoose=${choose} />`;
  }
  return html`
    <${Choice}
      label="A prediction is"
      name="/predictions/quantile"
      value=${predictions.quantile}
      choices=${[[null, "The expected value"], ...QUANTILES.map((share) => [share, `The ${percent(share)} quantile`])]}
      onChoose=${(quantile) => set({ quantile, kind: null })}
    />
  `;
}

function Draws({ columns, predictions, set }) {
  const runs = runsOfDraws(columns);
  if (runs.length === 0) return null;
  return html`
    <${Choice}
      label="Draws from the model"
      name="/predictions/simulated"
      value=${predictions.simulated?.[0]}
      choices=${[[null, "None"], ...runs.map((run) => [run[0], `${run[0]} to ${run.at(-1)}`])]}
      onChoose=${(first) => set({ simulated: runs.find((run) => run[0] === first) })}
    />
  `;
}

function Features({ columns, predictions, features, set }) {
  const { observed, predicted, lower, upper, simulated } = predictions;
  const taken = [observed, predicted, lower, upper, ...(simulated ?? [])];
  const offered = namesOf(columns.filter(canPredict)).filter((name) => !taken.includes(name));
  const used = (predictions.features ?? features).filter((name) => offered.includes(name));
  const tick = (name) => html`
    <${Tick}
      isTicked=${used.includes(name)}
      onTick=${(isTicked) => set({ features: isTicked ? [...used, name] : used.filter((other) => other !== name) })}
    >
      ${name}
    <//>
  `;
  if (offered.length === 0) return null;
  return html`
    <${Fold} title="Look for errors along ${used.length} of ${offered.length} other columns">${offered.map(tick)}<//>
  `;
}
