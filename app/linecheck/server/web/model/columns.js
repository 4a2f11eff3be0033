// What the columns of a table are good for.

// Fewer rows than this are whole numbers too easily for it to mean anything.
const FEWEST_ROWS = 10;
// Amounts can be whole numbers too, but rarely as small as counts are.
const SMALL_COUNT = 2;

export const namesOf = (columns) => columns.map((column) => column.name);

export const usableColumns = (table) =>
  table.columns
    .filter(({ problem, distinct }) => !problem && distinct > 1)
    .map((column) => ({ ...column, rows: table.rows }));

export const isNumber = (column) => column.type === "number";
export const isTime = (column) => isNumber(column) || column.type === "date";
export const canBeOutcome = (column) => isNumber(column) || column.distinct === 2;
const hasRepeats = (column) => column.distinct < column.rows - column.missing;
export const canPredict = (column) => isTime(column) || hasRepeats(column);
// Measurements repeat by rounding alone, so a number must repeat often before it is taken for a group's name.
export const canGroup = (column) => (isTime(column) ? column.distinct <= 0.5 * column.rows : hasRepeats(column));

const knownCells = (table, name) => (table.data[name] ?? []).filter((cell) => cell !== null);

/** As text, and in the order in which a model takes them. */
export function levelsOf(table, column) {
  if (column.levels?.length === column.distinct) return column.levels;
  const cells = [...new Set(knownCells(table, column.name))];
  return (isNumber(column) ? cells.sort((a, b) => a - b) : cells.sort()).map(String);
}

export const middlingValue = (table, { name }) => {
  const cells = knownCells(table, name);
  return cells.toSorted((a, b) => (a > b) - (a < b))[cells.length >> 1];
};

export function commonestValue(table, { name }) {
  const byLevel = [...Map.groupBy(knownCells(table, name), String).values()];
  return byLevel.reduce((most, rows) => (rows.length > most.length ? rows : most))[0];
}

const ranges = new WeakMap();

/** `{low, high, isWhole}` of a column of numbers. A model reads two levels as 0 and 1. */
export function rangeOf(table, column) {
  if (!isNumber(column)) return { low: 0, high: 1, isWhole: true };
  const cells = table.data[column.name];
  if (!ranges.has(cells)) {
    const range = { low: Infinity, high: -Infinity, isWhole: true };
    for (const value of knownCells(table, column.name).map(Number)) {
      range.low = Math.min(range.low, value);
      range.high = Math.max(range.high, value);
      range.isWhole &&= Number.isInteger(value);
    }
    ranges.set(cells, range);
  }
  return ranges.get(cells);
}

/** Whether a column holds a yes or no as two numbers other than 0 and 1. */
export function isCodedYesOrNo(table, column) {
  const { low, high } = rangeOf(table, column);
  return column.distinct === 2 && (low !== 0 || high !== 1);
}

/** The family that an outcome's values suggest, and why; null where least squares is the place to start. */
export function suggestedFamily(table, name) {
  const cells = knownCells(table, name);
  if (new Set(cells).size === 2) return { family: "binomial", reason: `${name} has two values` };
  const isCount =
    cells.length >= FEWEST_ROWS &&
    cells.every((cell) => Number.isInteger(cell) && cell >= 0) &&
    cells.includes(0) &&
    cells.some((cell) => cell > 0 && cell <= SMALL_COUNT);
  return isCount ? { family: "poisson", reason: `${name} holds whole numbers from zero up` } : null;
}

/** A row's number in the spreadsheet. The API counts rows from 0, and a file without a header row has no other. */
export const rowNumber = (table, row) => table?.source_rows?.[row] ?? row;

/** A row's name, in the column that the user chose or that plainly holds names. It may have none. */
export const rowLabel = (table, row, column) => table?.data[column ?? table.label]?.[row] ?? null;
