// What the columns of a table are good for, and the model to suggest for it.

import { quoted } from "./syntax.js";

// Fewer rows than this are whole numbers too easily for it to mean anything.
const FEWEST_ROWS = 10;
// Amounts can be whole numbers too, but rarely as small as counts are.
const SMALL_COUNT = 2;

export const namesOf = (columns) => columns.map((column) => column.name);

/** The columns that a model can use, each with the type that this model reads it as. */
export function usableColumns(table, model = {}) {
  const declared = new Map(Object.entries(model.column_types ?? {}));
  return table.columns
    .filter(({ name, problem, distinct }) => (!problem || declared.has(name)) && distinct > 1)
    .map((column) => ({ ...column, type: declared.get(column.name) ?? column.type, rows: table.rows }));
}

export const isNumber = (column) => column.type === "number";
export const isTime = (column) => isNumber(column) || column.type === "date";
export const canBeOutcome = (column) => isNumber(column) || column.distinct === 2;
const hasRepeats = (column) => column.distinct < column.rows - column.missing;
export const canPredict = (column) => isTime(column) || hasRepeats(column);
// Measurements repeat by rounding alone, so a number must repeat often before it is taken for a group's name.
export const canGroup = (column) => (isTime(column) ? column.distinct <= 0.5 * column.rows : hasRepeats(column));

const knownCells = (table, name) => (table.data[name] ?? []).filter((cell) => cell !== null);

export function levelsOf(table, column) {
  return column.levels ?? [...new Set(knownCells(table, column.name).map(String))];
}

/** A middling number or date, or a category's commonest level. */
export function typicalValue(table, column) {
  const cells = knownCells(table, column.name);
  if (isTime(column)) return cells.toSorted((a, b) => (a > b) - (a < b))[cells.length >> 1];
  return [...Map.groupBy(cells, String).values()].reduce((most, rows) => (rows.length > most.length ? rows : most))[0];
}

/** The family that an outcome's values suggest, and why; null where least squares is the place to start. */
export function suggestedFamily(table, name) {
  const cells = knownCells(table, name);
  if (new Set(cells).size === 2) {
    const isZeroOrOne = cells.every((cell) => typeof cell !== "number" || cell === 0 || cell === 1);
    return isZeroOrOne ? { family: "binomial", reason: `${name} has two values` } : null;
  }
  const isCount =
    cells.length >= FEWEST_ROWS &&
    cells.every((cell) => Number.isInteger(cell) && cell >= 0) &&
    cells.includes(0) &&
    cells.some((cell) => cell > 0 && cell <= SMALL_COUNT);
  return isCount ? { family: "poisson", reason: `${name} holds whole numbers from zero up` } : null;
}

/** Tables tend to end with their outcome. */
export function suggestedDraft(table) {
  const columns = usableColumns(table);
  const outcome = columns.findLast(isNumber) ?? columns.findLast(canBeOutcome);
  if (!outcome) return { model: { formula: "" }, options: {} };
  const others = columns.filter((column) => column !== outcome && canPredict(column));
  // Among several, a guess could stay ticked unnoticed.
  const predictor = others.length === 1 && others[0];
  const formula = `${quoted(outcome.name)} ~ ${predictor ? quoted(predictor.name) : "1"}`;
  return { model: { formula, family: suggestedFamily(table, outcome.name)?.family }, options: {} };
}

/** A row's number in the spreadsheet. The API counts rows from 0, and a file without a header row has no other. */
export const rowNumber = (table, row) => table?.source_rows?.[row] ?? row;
