// Predictions for values that the user types in.

import { isTime, levelsOf, typicalValue } from "../model/columns.js";
import { asList } from "../model/settings.js";
import { namesIn } from "../model/syntax.js";
import { Notes } from "../parts/advice.js";
import { Answered, Badge, Button, Card, Table } from "../parts/basics.js";
import { Choice, Entry } from "../parts/fields.js";
import { figure, interval, intervalHeading } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { changeNewRows } from "../state/work.js";
import { html, useMemo, useState } from "../vendor/htm-preact.js";
import { TrustBadge } from "./trust.js";

const MOST_LEVELS_LISTED = 100;
const NEW_GROUP = "A new one";

export function PredictView({ work, attempt, report, table, columns, formula }) {
  const { model } = attempt;
  // The earlier values that lag() and diff() need are looked up by the time and the group.
  const whereInSeries = formula.looksBack ? [model.order_by, ...asList(model.cluster_by)] : [];
  const weighting = (model.weight_type ?? "precision") === "precision" ? namesIn(model.weights ?? "") : [];
  const needed = new Set([...formula.inputs, ...asList(model.absorb), ...weighting, ...whereInSeries]);
  const isLookedUp = (name) => name === formula.outcome && formula.looksBack;
  const inputs = columns.filter(({ name }) => needed.has(name) && !isLookedUp(name));
  // A mixed model can predict for a group that it has not seen, which is asked for by naming none.
  const mayBeNew = ({ name }) => formula.randomGroups.includes(name);
  const startOf = (input) => [input.name, mayBeNew(input) ? null : typicalValue(table, input)];
  const typical = useMemo(() => Object.fromEntries(inputs.map(startOf)), []);
  const rows = (work.newRows ?? [{}]).map((row) => ({ ...typical, ...row }));
  const cellsOf = (row) => Object.fromEntries(inputs.map(({ name }) => [name, row[name]]));
  // The answer is drawn beside the values that it was asked for, not beside whatever has been typed since.
  const [asked, setAsked] = useState(rows.map(cellsOf));
  const answer = useAnswer(questions.prediction(work, attempt, asked));

  const submit = (event) => {
    event.preventDefault();
    setAsked(rows.map(cellsOf));
  };
  const remove = (i) => changeNewRows(work, rows.toSpliced(i, 1));
  const caseFields = (row, i) => html`
    <fieldset class="fields case">
      <legend>Case ${i + 1}</legend>
      ${inputs.map((column) => {
        const set = (value) => changeNewRows(work, rows.with(i, { ...row, [column.name]: value }));
        return html`
          <${Value} ...${{ table, column }} mayBeNew=${mayBeNew(column)} value=${row[column.name]} onSet=${set} />
        `;
      })}
      ${rows.length > 1 && html`<${Button} class="link" onClick=${() => remove(i)}>Remove case ${i + 1}<//>`}
    </fieldset>
  `;
  return html`
    <${Card} title="Predict ${formula.outcome}">
      <form onSubmit=${submit}>
        ${rows.map(caseFields)}
        <p class="row">
          <button class="primary">Predict</button>
          <${Button} onClick=${() => changeNewRows(work, [...rows, rows.at(-1)])}>Add a case<//>
        </p>
      </form>
    <//>
    <${Card} id="predictions" title="Predictions">
      <p>Estimates from this model: <${TrustBadge} status=${report.verdict.trust.estimates} /></p>
      <${Answered} answer=${answer}>
        ${(prediction) => html`<${Predictions} ...${prediction} rows=${asked} attempt=${attempt} formula=${formula} />`}
      <//>
    <//>
  `;
}

function Value({ table, column, mayBeNew, value, onSet }) {
  // The service lists only so many levels, and beyond them typing is quicker anyway.
  if (isTime(column) || column.distinct > MOST_LEVELS_LISTED) {
    const emptiness = mayBeNew ? { placeholder: NEW_GROUP } : { required: true };
    const type = (text) => onSet(text || null);
    return html`<${Entry} label=${column.name} value=${value} onType=${type} ...${emptiness} />`;
  }
  const isBoolean = column.type === "boolean";
  const levels = isBoolean ? [false, true].map((level) => [level, String(level)]) : levelsOf(table, column);
  return html`
    <${Choice}
      label=${column.name}
      value=${isBoolean ? value : value?.toString()}
      choices=${[mayBeNew && [null, NEW_GROUP], ...levels]}
      onChoose=${onSet}
    />
  `;
}

function Predictions({ predictions, recommended, original_scale: original, notes, rows, attempt, formula }) {
  const subject = original ? formula.outcome : formula.response;
  const bounds = original ?? recommended;
  const values = (row, i) => html`
    ${Object.entries(row)
      .map(([name, cell]) => `${name} = ${cell ?? NEW_GROUP.toLowerCase()}`)
      .join(", ")}
    ${" "}${predictions.extrapolated[i] && html`<${Badge} status="warn">beyond the data<//>`}
  `;
  const range = (heading, low, high) =>
    low.some((bound) => bound !== null) && { heading, cell: (_, i) => interval(low[i], high[i]), class: "interval" };
  const columns = [
    { heading: "Case", cell: values },
    {
      heading: original ? "Typical" : "Expected",
      cell: (_, i) => figure((original?.median ?? predictions.estimate)[i]),
    },
    range("Range for one case", bounds.pi_low, bounds.pi_high),
    range(`Range for the ${original ? "typical" : "expected"} value`, bounds.ci_low, bounds.ci_high),
    original && { heading: "Mean", cell: (_, i) => figure(original.mean[i]) },
  ];
  return html`
    <${Table} label="Predictions" columns=${columns} rows=${rows} />
    <p class="quiet">
      Each range is the recommended ${intervalHeading(attempt.options)} for ${subject}.
    </p>
    <${Notes} notes=${notes} />
  `;
}
