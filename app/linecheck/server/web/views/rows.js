// Rows in words: those that a model left out, and the one under the pointer.

import { rowNumber } from "../model/columns.js";
import { Bullets } from "../parts/basics.js";
import { cellText, count, humanised, listing } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";

const MOST_ROWS_NAMED = 12;
const MOST_VALUES_DESCRIBED = 6;
const REASONS = {
  missing: (column) => `with no ${column}`,
  no_earlier_value: (column) => `with no earlier row for ${column}`,
  excluded: () => "that you left out",
  zero_weight: () => "with a weight of zero",
  where: (column) => `with another ${column}`,
  subset: () => "outside the condition",
  one_per: (column) => `after the first of their ${column}`,
  every_nth: () => "between the rows kept",
};

export function RowsLeftOut({ dropped }) {
  const line = ({ reason, column, count: total, rows, source_rows, labels }) => {
    const withLabel = (row, i) => (labels?.[i] ? `${row} (${labels[i]})` : row);
    const named = (source_rows ?? rows).slice(0, MOST_ROWS_NAMED).map(withLabel);
    const names = total > named.length ? [...named, `${(total - named.length).toLocaleString("en")} more`] : named;
    const why = REASONS[reason]?.(column) ?? `(${humanised(reason).toLowerCase()})`;
    return `${count(total, "row")} ${why}: ${total > 1 ? "rows" : "row"} ${listing(names)}.`;
  };
  return html`<${Bullets} lines=${dropped.map(line)} />`;
}

/** A row's name, and then its value in each of the columns that the model uses. */
export function describeRow(table, report, row, label) {
  const number = `Row ${rowNumber(table, row)}`;
  const columns = Object.keys(report.data.types).slice(0, MOST_VALUES_DESCRIBED);
  const values = columns.map((name) => `${name}: ${cellText(table?.data[name]?.[row])}`);
  return [label ? `${label} (${number.toLowerCase()})` : number, ...values];
}
