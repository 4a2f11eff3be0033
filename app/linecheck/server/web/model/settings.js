// The fields of a model beside its formula: which are set, and how to say them.

import { count, humanised, listing } from "../parts/words.js";
import { rowLabel, rowNumber } from "./columns.js";

const DEFAULTS = {
  estimator: "maximum_likelihood",
  family: "gaussian",
  purpose: "any",
  standard_errors: "auto",
  weight_type: "precision",
};
const MOST_ROWS_NAMED = 6;

export const FAMILIES = {
  gaussian: "A measurement",
  binomial: "Yes or no (binomial)",
  quasibinomial: "A share (quasi-binomial)",
  poisson: "A count (Poisson)",
  quasipoisson: "A widely varying count (quasi-Poisson)",
  negative_binomial: "A widely varying count (negative binomial)",
  gamma: "A positive, skewed amount (gamma)",
};

/** Settings that suit one family and not the next, and so go when it changes. */
export const TIED_TO_FAMILY = {
  link: null,
  estimator: null,
  zeros: null,
  zero_formula: null,
  variance_by: null,
  correlation: null,
};

export const ZEROS = {
  hurdle: "Model whether there is any, then how much (hurdle)",
  inflated: "Allow for extra zeros (zero-inflated)",
};

export const WEIGHT_TYPES = {
  precision: "How precise each row is (1/variance)",
  sampling: "Survey weights",
  frequency: "How many times each row was seen",
};

export const STANDARD_ERRORS = {
  auto: "Chosen from the design",
  classical: "Classical",
  hc2_bm: "Robust to unequal spread (HC2, Bell-McCaffrey)",
  hc2_floored: "Robust to overdispersion (HC2, with a floor)",
  hc0: "Robust to unequal spread (HC0)",
  hc1: "Robust to unequal spread (HC1)",
  hc2: "Robust to unequal spread (HC2)",
  hc3: "Robust to unequal spread (HC3)",
  cr2: "Clustered (CR2)",
  cr1: "Clustered (CR1, as in Stata)",
  ar_hac: "Robust to autocorrelation",
  newey_west: "Robust to autocorrelation (Newey-West)",
  spatial: "Robust to likeness between nearby places",
  survey: "For survey weights",
};

export const DELIMITERS = { ",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Space", "|": "Bar" };

export function isSet(value) {
  if (value === null || value === undefined || value === "" || value === false) return false;
  return typeof value !== "object" || Object.keys(value).length > 0;
}

/** One of the model's settings by column, such as `column_types`, with one column's value set or taken out. */
export function withEntry(byColumn, column, value) {
  return Object.fromEntries(Object.entries({ ...byColumn, [column]: value }).filter(([, kept]) => kept !== null));
}

export const entryOf = (byColumn, column) => (Object.hasOwn(byColumn ?? {}, column) ? byColumn[column] : undefined);

/** Only the fields that are set, in one order, so that two requests for the same thing are written alike. */
export function tidy(fields) {
  const set = Object.entries(fields).filter(([name, value]) => isSet(value) && value !== DEFAULTS[name]);
  return Object.fromEntries(set.sort(([one], [other]) => one.localeCompare(other)));
}

/** The same for a model, one of whose fields has fields of its own. */
export const tidyModel = (model) => tidy({ ...model, coordinates: model.coordinates && tidy(model.coordinates) });

/** What following a piece of advice changes in a request: `{model}`, `{options}`, `{predictions}` or `{reading}`. */
export function changesFor({ field, value }, request) {
  const steps = field.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const [part, name, column] = ["model", "options", "predictions"].includes(steps[1])
    ? steps.slice(1)
    : steps.with(0, "reading");
  return { [part]: { [name]: column === undefined ? value : withEntry(request[part][name], column, value) } };
}

export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** A field that takes a name or a list of names, as a list. */
export const asList = (value) => [value ?? []].flat();

const entriesAs = (say) => (values) => Object.entries(values).map(say).join("; ");

function rowsLeftOut(rows, table, labelColumn) {
  if (rows.length > MOST_ROWS_NAMED) return `Without ${count(rows.length, "row")}`;
  const named = (row) => {
    const label = rowLabel(table, row, labelColumn);
    return label === null ? rowNumber(table, row) : `${rowNumber(table, row)} (${label})`;
  };
  return `Without ${rows.length > 1 ? "rows" : "row"} ${listing(rows.map(named))}`;
}

const PHRASES = {
  family: (family) => FAMILIES[family] ?? humanised(family),
  link: (link) => `Link: ${link}`,
  estimator: (estimator) => (estimator === "firth" ? "Firth's bias reduction" : humanised(estimator)),
  zeros: (kind) => (kind === "hurdle" ? "A hurdle at zero" : "Extra zeros"),
  zero_formula: (terms) => `Zeros ${terms}`,
  variance_by: (column) => `A spread for each ${column}`,
  correlation: () => "Errors carry over (AR1)",
  weights: (weights) => `Weights: ${weights}`,
  weight_type: (type) => humanised(`${type} weights`),
  absorb: (columns) => `A level for each ${listing(columns)}`,
  cluster_by: (columns) => `Clustered by ${listing(asList(columns))}`,
  order_by: (column) => `In order of ${column}`,
  rows_in_time_order: () => "Rows in time order",
  period: (rows) => `A season of ${count(rows, "row")}`,
  coordinates: (columns) => `Places: ${listing(Object.values(columns).filter(Boolean))}`,
  subset: (condition) => `Only rows where ${condition}`,
  where: entriesAs(([column, values]) => `Only rows where ${column} is ${values.join(" or ")}`),
  exclude_rows: rowsLeftOut,
  one_per: (column) => `One row for each ${column}`,
  every_nth: (step) => `One row in ${step}`,
  reference_levels: entriesAs(([column, level]) => `${column} compared with ${level}`),
  column_types: entriesAs(([column, type]) => `${column} read as a ${type}`),
  standard_errors: (method) => `Standard errors: ${STANDARD_ERRORS[method] ?? method}`,
};

/** `{field, phrase}` for all that defines a fit beside its formula, fields that this page has never heard of too. */
export function settingsOf(model, table, labelColumn) {
  const { formula, ...settings } = tidy(model);
  const unknown = (field, value) => (value === true ? humanised(field) : `${humanised(field)}: ${asList(value)}`);
  const fields = [...new Set([...Object.keys(PHRASES), ...Object.keys(settings)])].filter((field) => field in settings);
  return fields.map((field) => ({
    field,
    phrase: PHRASES[field]?.(settings[field], table, labelColumn) ?? unknown(field, settings[field]),
  }));
}

/** The reading settings that the user chose, each as a phrase. */
export function readingPhrases(reading) {
  const phrases = {
    sheet: (sheet) => `Sheet ${sheet}`,
    decimal: (mark) => (mark === "," ? "Decimal commas" : "Decimal points"),
    date_order: (order) => `${order === "dmy" ? "Day" : "Month"} first in dates`,
    skip_rows: (rows) => `Header in row ${rows + 1}`,
    delimiter: (mark) => `Cells split at each ${DELIMITERS[mark].toLowerCase()}`,
    missing_values: entriesAs(([column, texts]) => `${listing(texts)} missing in ${column}`),
  };
  return Object.entries(reading).map(([name, value]) => phrases[name]?.(value) ?? `${humanised(name)}: ${value}`);
}
