// Everything that the page asks the service. All of it is the public API.

import { tidy } from "../model/settings.js";
import { question } from "./answers.js";

// More points than this draw slowly and show nothing more.
const DRAWN = { plot_format: "vega_lite", observations: "none", max_points: 1000 };
const UNDRAWN = { plots: [], observations: "none" };
// A lineup's twenty panels are small.
const LINEUP_POINTS = 300;

const about = (doing, path, work, { reading, model, options }, moreOptions, moreFields = {}) =>
  question(doing, path, work, { ...reading, model, options: { ...options, ...moreOptions }, ...tidy(moreFields) });

const withFormat = (path, format) => (format ? `${path}?format=${format}` : path);

export const examples = () => question("Loading", "v1/examples");

export const example = (name) => question("Loading", `v1/examples/${name}`);

export const table = (work, reading, column_types) =>
  question("Reading", "v1/tables", work, tidy({ ...reading, column_types }));

export const diagnosis = (work, attempt) => about("Checking", "v1/diagnose/file", work, attempt, DRAWN);

export const report = (work, attempt) => about("Writing the report", "v1/diagnose/file?format=html", work, attempt);

export const remedies = (work, attempt) => about("Trying remedies", "v1/remedies/file", work, attempt, DRAWN);

export const effects = (work, attempt, fields) =>
  about("Working out effects", "v1/effects/file", work, attempt, DRAWN, fields);

export const coverage = (work, attempt, fields) =>
  about("Fitting each group", "v1/coverage/file", work, attempt, DRAWN, fields);

export const prediction = (work, attempt, rows) =>
  about("Predicting", "v1/predict/file", work, attempt, UNDRAWN, { new_data: rows });

export const lineup = (work, attempt, { kind, seed }) =>
  about("Simulating", "v1/lineup/file", work, attempt, { ...DRAWN, max_points: LINEUP_POINTS, seed }, { kind });

export function comparison(work, { reading, options: { confidence, focus } }, attempts, isFocusInAll) {
  const models = attempts.map((attempt) => attempt.model);
  const options = tidy({ confidence, focus: isFocusInAll && focus });
  return question("Comparing", "v1/compare/file", work, { ...reading, models, options: { ...options, ...UNDRAWN } });
}

export const batch = (work, attempt, fields, format) =>
  about("Fitting each model", withFormat("v1/batch/file", format), work, attempt, {}, fields);

export function regressionTable(work, { reading, options: { confidence } }, attempts, standardized) {
  const models = attempts.map((attempt) => attempt.model);
  const names = attempts.map((attempt) => `Model ${attempt.number}`);
  const fields = tidy({ models, names, standardized, options: tidy({ confidence }) });
  return question("Making the table", "v1/regression_table/file", work, { ...reading, ...fields });
}

export function validation(work, predictions, format) {
  const fields = { ...work.reading, predictions, ...(!format && { options: DRAWN }) };
  return question("Judging", withFormat("v1/validate/file", format), work, fields);
}
