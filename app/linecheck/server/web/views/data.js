// The table as it was read: its cells, the type of each column, and the rows that the model left out.

import { rowNumber } from "../model/columns.js";
import { changesFor, entryOf, isSame, withEntry } from "../model/settings.js";
import { Actions, FollowContext } from "../parts/advice.js";
import { Card, Scroll, useLatest } from "../parts/basics.js";
import { Select } from "../parts/fields.js";
import { usePage } from "../parts/paging.js";
import { cellText, count } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { changeReading } from "../state/work.js";
import { html, useMemo } from "../vendor/htm-preact.js";
import { Pairs } from "./pairs.js";
import { RowsLeftOut } from "./rows.js";
import { ReadingSettings } from "./source.js";

const ROWS_A_PAGE = 10;
const COLUMNS_A_PAGE = 40;
const TYPES = ["number", "category", "date"];
const UNCLEAR = "unclear";

export function DataView({ work, reading, editor, attempt }) {
  const table = editor?.table;
  const asRead = useLatest(reading.asRead);
  const isOfThisTable = attempt && isSame(attempt.reading, work.reading);
  const { value: report } = useAnswer(isOfThisTable && questions.diagnosis(work, attempt));
  const dropped = report?.data.dropped ?? [];
  const leftOut = html`
    <${Card} id="dropped" title="Left out of model ${attempt?.number}"><${RowsLeftOut} dropped=${dropped} /><//>
  `;
  return html`
    <${Card} id="table" title="The table as it was read" aria-busy=${String(Boolean(reading.isWaiting))}>
      ${reading.problem?.status === 422 && html`<p>The file could not be read in this way.</p>`}
      ${editor && html`<${Preview} ...${editor} work=${work} asRead=${asRead} dropped=${dropped} />`}
      <${ReadingSettings} work=${work} file=${table?.file} />
    <//>
    ${dropped.length > 0 && leftOut}
    ${editor && html`<${Pairs} ...${editor} />`}
  `;
}

function Preview({ work, table, asRead, model, setModel, dropped }) {
  const [rows, rowPager] = usePage(table.rows, ROWS_A_PAGE, "rows");
  const [positions, columnPager] = usePage(table.columns.length, COLUMNS_A_PAGE, "columns");
  const columns = positions.map((position) => table.columns[position]);
  const leftOut = useMemo(() => new Set(dropped.flatMap((group) => group.rows)), [dropped]);
  const declare = (name, type) => setModel({ column_types: withEntry(model.column_types, name, type) });

  const follow = (action) => {
    const changes = changesFor(action, { model, reading: work.reading });
    return changes.reading ? changeReading(work, changes.reading) : setModel(changes.model);
  };

  const typeChoice = (name) => {
    const column = asRead.columns.find((other) => other.name === name);
    const found = column?.problem ? UNCLEAR : column?.type;
    return html`
      <${Select}
        aria-label="The type of ${name}"
        value=${entryOf(model.column_types, name) ?? found}
        choices=${[...new Set([...TYPES, found])]}
        onChoose=${(chosen) => declare(name, chosen === found ? null : chosen)}
      />
    `;
  };
  const heading = ({ name, missing }) => html`
    <th scope="col">
      <b>${name}</b>
      ${typeChoice(name)}
      <span>${missing > 0 ? `${missing.toLocaleString("en")} missing` : "complete"}</span>
    </th>
  `;
  const line = (row) => html`
    <tr class=${leftOut.has(row) ? "left-out" : ""}>
      <th scope="row">${rowNumber(table, row)}</th>
      ${columns.map(({ name }) => html`<td>${cellText(table.data[name]?.[row])}</td>`)}
    </tr>
  `;
  const problems = table.columns.filter(({ problem }) => problem);
  const problem = (column) => html`<p>${column.problem}</p><${Actions} actions=${column.actions} />`;
  return html`
    <${Scroll} id="preview" label="The table">
      <table>
        <thead><tr><th scope="col">Row</th>${columns.map(heading)}</tr></thead>
        <tbody>${rows.map(line)}</tbody>
      </table>
    <//>
    ${rowPager}${columnPager}
    ${
      problems.length > 0 &&
      html`<div class="notice warn">
      <b>${count(problems.length, "column")} cannot be used as read</b>
      <${FollowContext.Provider} value=${follow}>${problems.map(problem)}<//>
    </div>`
    }
  `;
}
