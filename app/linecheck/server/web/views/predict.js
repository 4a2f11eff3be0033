// Predictions for values that the user types in.

import { isTime, levelsOf, typicalValue } from "../model/columns.js";
import { asList } from "../model/settings.js";
import { namesIn } from "../model/syntax.js";
import { Notes } from "../parts/advice.js";
import { Answered, Badge, Button, Card, Table } from "../parts/basics.js";
import { Choice, Entry } from "../parts/fields.js";
import { cellText, figure, interval, intervalHeading } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { changeNewRows } from "../state/work.js";
import { html, useMemo, useState } from "../vendor/htm-preact.js";
import { TrustBadge } from "./trust.js";

export function PredictView({ work, attempt, report, table, columns, formula }) {
  const { model } = attempt;
  const needed = new Set([...formula.inputs, ...asList(model.absorb), ...namesIn(model.weights ?? "")]);
  const inputs = columns.filter(({ name }) => needed.has(name));
  const typical = useMemo(() => Object.fromEntries(inputs.map((input) => [input.name, typicalValue(table, input)])), []);
  const rows = (work.newRows ?? [{}]).map((row) => ({ ...typical, ...row }));
  const cellsOf = (row) => Object.fromEntries(inputs.map(({ name }) => [name, row[name]]));
  // The answer is drawn beside the values that it was asked for, not beside whatever has been typed since.
  const [asked, setAsked] = useState(rows.map(cellsOf));
  const answer = useAnswer(questions.prediction(work, attempt, asked));

  const submit = (event) => {
    event.preventDefault();
    setAsked(rows.map(cellsOf));
  };
  const caseFields = (row, i) => html`
    <fieldset class="fields case">
      <legend>Case ${i + 1}</legend>
      ${inputs.map((column) => {
        const set = (value) => changeNewRows(work, rows.with(i, { ...row, [column.name]: value }));
        return html`<${Value} table=${table} column=${column} value=${row[column.name]} onSet=${set} />`;
      })}
      ${rows.length > 1 &&
      html`<${Button} class="link" onClick=${() => changeNewRows(work, rows.toSpliced(i, 1))}>Remove case ${i + 1}<//>`}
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
      <p>Prediction intervals from this model: <${TrustBadge} status=${report.verdict.trust.prediction_intervals} /></p>
      <${Answered} answer=${answer}>
        ${(prediction) => html`<${Predictions} ...${prediction} rows=${asked} attempt=${attempt} formula=${formula} />`}
      <//>
    <//>
  `;
}

function Value({ table, column, value, onSet }) {
  if (isTime(column)) return html`<${Entry} label=${column.name} required value=${value} onType=${onSet} />`;
  const levels = column.type === "boolean" ? [[false, "false"], [true, "true"]] : levelsOf(table, column);
  const chosen = column.type === "boolean" ? value : String(value);
  return html`<${Choice} label=${column.name} value=${chosen} choices=${levels} onChoose=${onSet} />`;
}

function Predictions({ predictions, recommended, original_scale: original, notes, rows, attempt, formula }) {
  const bounds = original ?? recommended;
  const values = (row, i) => html`
    ${Object.entries(row).map(([name, cell]) => `${name} = ${cellText(cell)}`).join(", ")}
    ${" "}${predictions.extrapolated[i] && html`<${Badge} status="warn">beyond the data<//>`}
  `;
  const range = (heading, low, high) =>
    low.some((bound) => bound !== null) && { heading, cell: (_, i) => interval(low[i], high[i]), class: "interval" };
  const columns = [
    { heading: "Case", cell: values },
    { heading: original ? "Typical" : "Expected", cell: (_, i) => figure((original?.median ?? predictions.estimate)[i]) },
    range("One new case", bounds.pi_low, bounds.pi_high),
    range(original ? "The typical value" : "The average of such cases", bounds.ci_low, bounds.ci_high),
    original && { heading: "Mean", cell: (_, i) => figure(original.mean[i]) },
  ];
  return html`
    <${Table} label="Predictions" columns=${columns} rows=${rows} />
    <p class="quiet">
      Each range is the recommended ${intervalHeading(attempt.options)} for ${original ? formula.outcome : formula.response}.
    </p>
    <${Notes} notes=${notes} />
  `;
}
