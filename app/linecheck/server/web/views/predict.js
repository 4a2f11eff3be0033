// Predictions for values that the user types in.

import { hasLevels } from "../model/choices.js";
import { commonestValue, isNumber, levelsOf, middlingValue } from "../model/columns.js";
import { OUT_OF_TRIALS, answersOf } from "../model/outcomes.js";
import { asList, entryOf, isSame } from "../model/settings.js";
import { namesIn } from "../model/syntax.js";
import { Notes } from "../parts/advice.js";
import { Answered, Badge, Button, Card, Table } from "../parts/basics.js";
import { Choice, Entry } from "../parts/fields.js";
import { figure, interval, intervalHeading, numberTyped } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { changeNewRows } from "../state/work.js";
import { html, useMemo, useState } from "../vendor/htm-preact.js";
import { TrustBadge } from "./trust.js";

// Beyond this many levels, typing is quicker than choosing.
const MOST_LEVELS_LISTED = 100;
const NEW_GROUP = "A new one";

/** The columns that a prediction needs, each with its `levels` if it has any, and the value to `start` from. */
function inputsOf(table, columns, formula, model) {
  // The earlier values that lag() and diff() need are looked up by the time and the group.
  const units = formula.looksBack ? asList(model.cluster_by) : [];
  const weighting = (model.weight_type ?? "precision") === "precision" ? namesIn(model.weights ?? "") : [];
  const groups = [
    ...formula.randomGroups,
    ...formula.absorbedGroups,
    ...asList(model.absorb),
    ...units,
    model.variance_by,
  ];
  const beside = [...namesIn(model.zero_formula ?? ""), ...weighting, formula.looksBack && model.order_by];
  const needed = new Set([...formula.inputs, ...groups, ...beside]);
  const isLookedUp = (name) => name === formula.outcome && formula.looksBack;
  const input = (column) => {
    // A mixed model can predict for a group that it has not seen, which is asked for by naming none.
    const mayBeNew = formula.randomGroups.includes(column.name) && !formula.predictors.includes(column.name);
    const isGroup = groups.includes(column.name) && !formula.predictors.includes(column.name);
    if (!isGroup && !hasLevels(column, formula)) {
      return { ...column, levels: null, start: String(middlingValue(table, column)) };
    }
    const levels = column.type === "boolean" ? ["false", "true"] : levelsOf(table, column);
    return { ...column, levels, mayBeNew, start: mayBeNew ? "" : String(commonestValue(table, column)) };
  };
  return columns.filter(({ name }) => needed.has(name) && !isLookedUp(name)).map(input);
}

const isListed = (input) => input.levels !== null && input.levels.length <= MOST_LEVELS_LISTED;

/** What was typed or chosen, unless it was for a model that took other values. */
function textOf(input, row) {
  const text = entryOf(row, input.name);
  const isOffered = !isListed(input) || input.levels.includes(text) || (text === "" && input.mayBeNew);
  return typeof text === "string" && isOffered ? text : input.start;
}

/** The cell to send, or undefined if the text cannot be one. */
function cellOf(input, text, decimalMark) {
  if (text === "") return input.mayBeNew ? null : undefined;
  if (input.type === "boolean") return text === "true";
  return isNumber(input) && !input.levels ? numberTyped(text, decimalMark) : text;
}

export function PredictView({ work, attempt, report, table, columns, formula }) {
  const inputs = useMemo(() => inputsOf(table, columns, formula, attempt.model), [table]);
  const rows = work.newRows ?? [{}];
  const cellIn = (row, input) => cellOf(input, textOf(input, row), table.file.decimal);
  const typed = rows.map((row) => Object.fromEntries(inputs.map((input) => [input.name, cellIn(row, input)])));
  const isReadable = typed.every((cells) => !Object.values(cells).includes(undefined));
  // The answer is drawn beside the values that it was asked for, not beside whatever has been typed since.
  const [asked, setAsked] = useState(isReadable ? typed : null);
  const answer = useAnswer(asked && questions.prediction(work, attempt, asked));
  const isStale = !isSame(asked, typed);
  // A fault in these few values is no reason to read the table in another way.
  const problem = answer.problem && {
    ...answer.problem,
    detail: answer.problem.errors?.[0]?.detail ?? answer.problem.detail,
    actions: [],
  };
  const subject = subjectOf(table, formula, attempt.model);

  const submit = (event) => {
    event.preventDefault();
    if (isReadable) setAsked(typed);
  };
  const remove = (i) => changeNewRows(work, rows.toSpliced(i, 1));
  const caseFields = (row, i) => {
    const field = (input) => html`
      <${Value}
        input=${input}
        text=${textOf(input, row)}
        isReadable=${cellIn(row, input) !== undefined}
        onSet=${(text) => changeNewRows(work, rows.with(i, { ...row, [input.name]: text }))}
      />
    `;
    return html`
      <fieldset class="fields case">
        <legend>Case ${i + 1}</legend>
        ${inputs.map(field)}
        ${rows.length > 1 && html`<${Button} class="link" onClick=${() => remove(i)}>Remove case ${i + 1}<//>`}
      </fieldset>
    `;
  };
  const predictions = (prediction) =>
    html`<${Predictions} ...${{ ...prediction, formula, subject }} rows=${asked} options=${attempt.options} />`;
  return html`
    <${Card} title="Predict ${subject ?? formula.outcome}">
      <form onSubmit=${submit}>
        ${rows.map(caseFields)}
        <p class="row">
          <button class="primary">Predict</button>
          <${Button} onClick=${() => changeNewRows(work, [...rows, rows.at(-1)])}>Add a case<//>
        </p>
      </form>
    <//>
    <${Card} id="predictions" title="Predictions">
      ${isStale && html`<p class="notice warn" role="status">The values have changed. Press Predict.</p>`}
      <div class=${isStale ? "stale outdated" : ""}>
        <p>Estimates from this model: <${TrustBadge} status=${report.verdict.trust.estimates} /></p>
        ${asked && html`<${Answered} answer=${{ ...answer, problem }}>${predictions}<//>`}
      </div>
    <//>
  `;
}

/** What a probability is the chance of. It is null where a prediction is no probability. */
function subjectOf(table, formula, model) {
  const answers = answersOf(table, formula, model);
  if (answers) return `the chance that ${formula.outcome} is “${answers.yes}”`;
  if (formula.trials) return `${formula.outcome} as a share of ${formula.trials}`;
  const condition = formula.response.match(/^I\((.*[=<>].*)\)$/)?.[1];
  return condition && OUT_OF_TRIALS.includes(model.family) ? `the chance that ${condition}` : null;
}

function Value({ input, text, isReadable, onSet }) {
  if (isListed(input)) {
    const choices = [input.mayBeNew && ["", NEW_GROUP], ...input.levels];
    return html`<${Choice} label=${input.name} value=${text} choices=${choices} onChoose=${onSet} />`;
  }
  return html`
    <${Entry}
      label=${input.name}
      value=${text}
      onType=${onSet}
      placeholder=${input.mayBeNew ? NEW_GROUP : undefined}
      aria-invalid=${isReadable ? undefined : "true"}
      hint=${!isReadable && `Write a value such as ${input.start}.`}
    />
  `;
}

function Predictions({ predictions, recommended, original_scale: original, notes, rows, options, formula, subject }) {
  const bounds = original ?? recommended;
  const predicted = subject ?? (original ? formula.outcome : formula.response);
  const isChance = subject?.startsWith("the chance");
  const values = (row, i) => html`
    ${Object.entries(row)
      .map(([name, cell]) => `${name} = ${cell ?? NEW_GROUP.toLowerCase()}`)
      .join(", ")}
    ${" "}${predictions.extrapolated[i] && html`<${Badge} status="warn">beyond the data<//>`}
  `;
  const range = (heading, low, high) =>
    low.some((bound) => bound !== null) && { heading, cell: (_, i) => interval(low[i], high[i]), class: "interval" };
  const [heading, name] = isChance
    ? ["Chance", "chance"]
    : original
      ? ["Typical", "typical value"]
      : ["Expected", "expected value"];
  const columns = [
    { heading: "Case", cell: values },
    { heading, cell: (_, i) => figure((original?.median ?? predictions.estimate)[i]) },
    !isChance && range("Range for one case", bounds.pi_low, bounds.pi_high),
    range(`Range for the ${name}`, bounds.ci_low, bounds.ci_high),
    original && { heading: "Mean", cell: (_, i) => figure(original.mean[i]) },
  ];
  return html`
    <${Table} label="Predictions" columns=${columns} rows=${rows} />
    <p class="quiet">
      Each range is the recommended ${intervalHeading(options)} for ${predicted}.
    </p>
    <${Notes} notes=${notes} />
  `;
}
