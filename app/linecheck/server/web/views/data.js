// The table as it was read: its cells, the type of each column, and the rows that the model left out.

import { rowNumber } from "../model/columns.js";
import { isSame, withEntry } from "../model/settings.js";
import { Bullets, Button, Card } from "../parts/basics.js";
import { Select } from "../parts/fields.js";
import { cellText, count } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { html, useMemo, useState } from "../vendor/htm-preact.js";
import { Pairs } from "./pairs.js";
import { RowsLeftOut } from "./rows.js";
import { ReadingSettings } from "./source.js";

const ROWS_A_PAGE = 10;
const COLUMNS_A_PAGE = 40;
const TYPES = ["number", "category", "date"];

export function DataView({ work, reading, editor, attempt }) {
  const table = editor?.table;
  const isOfThisTable = attempt && isSame(attempt.reading, work.reading);
  const { value: report } = useAnswer(isOfThisTable && questions.diagnosis(work, attempt));
  const dropped = report?.data.dropped ?? [];
  const leftOut = html`
    <${Card} title="Left out of model ${attempt?.number}"><${RowsLeftOut} dropped=${dropped} /><//>
  `;
  return html`
    <${Card} title="The table as it was read" aria-busy=${String(Boolean(reading.isWaiting))}>
      ${reading.problem && html`<p>The file could not be read in this way.</p>`}
      ${editor && html`<${Preview} ...${editor} dropped=${dropped} />`}
      <${ReadingSettings} work=${work} file=${table?.file} />
    <//>
    ${dropped.length > 0 && leftOut}
    ${editor && html`<${Pairs} ...${editor} />`}
  `;
}

function Preview({ table, model, setModel, dropped }) {
  const [rows, rowPager] = usePage(table.rows, ROWS_A_PAGE, "rows");
  const [positions, columnPager] = usePage(table.columns.length, COLUMNS_A_PAGE, "columns");
  const columns = positions.map((position) => table.columns[position]);
  const leftOut = useMemo(() => new Set(dropped.flatMap((group) => group.rows)), [dropped]);
  const declared = new Map(Object.entries(model.column_types ?? {}));
  const declare = (name, type) => setModel({ column_types: withEntry(model.column_types, name, type) });

  const heading = ({ name, type, missing }) => html`
    <th scope="col">
      <b>${name}</b>
      <${Select}
        aria-label="The type of ${name}"
        value=${declared.get(name) ?? type}
        choices=${[...new Set([...TYPES, type])]}
        onChoose=${(chosen) => declare(name, chosen === type ? null : chosen)}
      />
      <span>${missing > 0 ? `${missing.toLocaleString("en")} missing` : "complete"}</span>
    </th>
  `;
  const line = (row) => html`
    <tr class=${leftOut.has(row) ? "left-out" : ""}>
      <th scope="row">${rowNumber(table, row)}</th>
      ${columns.map(({ name }) => html`<td>${cellText(table.data[name]?.[row])}</td>`)}
    </tr>
  `;
  const problems = table.columns.filter(({ name, problem }) => problem && !declared.has(name));
  return html`
    <div id="preview" class="scroll" role="region" aria-label="The table" tabindex="0">
      <table>
        <thead><tr><th scope="col">Row</th>${columns.map(heading)}</tr></thead>
        <tbody>${rows.map(line)}</tbody>
      </table>
    </div>
    ${rowPager}${columnPager}
    ${
      problems.length > 0 &&
      html`<div class="notice warn">
      <b>${count(problems.length, "column")} cannot be used as read</b>
      <${Bullets} lines=${problems.map((column) => column.problem)} />
    </div>`
    }
  `;
}

/** The positions on the current page, and the buttons that turn it. */
function usePage(total, size, things) {
  const [wanted, turnTo] = useState(0);
  const last = Math.max(Math.ceil(total / size) - 1, 0);
  const page = Math.min(wanted, last);
  const positions = Array.from({ length: Math.min(size, total - page * size) }, (_, i) => page * size + i);
  const turner = (text, target) => html`
    <${Button}
      class="link"
      aria-label="${text} ${things}"
      aria-disabled=${String(target === page)}
      onClick=${() => turnTo(target)}
    >
      ${text}
    <//>
  `;
  const pager = html`
    <p class="row quiet">
      <span>Page ${page + 1} of ${(last + 1).toLocaleString("en")} of the ${things}</span>
      ${turner("First", 0)}${turner("Previous", Math.max(page - 1, 0))}
      ${turner("Next", Math.min(page + 1, last))}${turner("Last", last)}
    </p>
  `;
  return [positions, last > 0 && pager];
}
