// What follows from the choice of an outcome and its family.

import {
  canBeOutcome,
  canPredict,
  isCodedYesOrNo,
  isNumber,
  levelsOf,
  rangeOf,
  suggestedFamily,
  usableColumns,
} from "./columns.js";
import { Formula, TYPED } from "./formula.js";
import { FAMILIES, TIED_TO_FAMILY, entryOf, withEntry } from "./settings.js";
import { quoted } from "./syntax.js";

export const OUT_OF_TRIALS = ["binomial", "quasibinomial"];
export const PER_EXPOSURE = ["poisson", "quasipoisson", "negative_binomial"];

const BOOKKEEPING = /(^|[\W_])(year|id)$/i;

const named = (table, name) => usableColumns(table).find((column) => column.name === name);

/** The columns that this one could be a count out of, the smallest first. */
export function trialsFor(table, outcome) {
  const { low, isWhole } = rangeOf(table, outcome);
  const successes = table.data[outcome.name];
  const holdsIt = (column) =>
    isNumber(column) &&
    column.name !== outcome.name &&
    rangeOf(table, column).isWhole &&
    table.data[column.name].every((trials, row) => trials === null || trials >= successes[row]);
  if (!isNumber(outcome) || !isWhole || low < 0) return [];
  // A column of one value is no predictor, but is often the number of trials.
  const trials = table.columns.filter((column) => !column.problem && column.distinct > 0 && holdsIt(column));
  return trials.sort((one, other) => rangeOf(table, one).high - rangeOf(table, other).high);
}

/** The families that can be fitted to the outcome's values. Of a typed response, only the service can tell. */
export function familiesFor(table, formula, model) {
  const outcome = named(table, formula.outcome);
  if (!outcome || (formula.outcomeShape === TYPED && !formula.trials)) return Object.keys(FAMILIES);
  const { low, high, isWhole } = rangeOf(table, outcome);
  const isShare = low >= 0 && high <= 1;
  const isSuccesses = outcome.distinct === 2 || trialsFor(table, outcome).length > 0;
  const suits = {
    binomial: isSuccesses || (isShare && Boolean(model.weights)),
    quasibinomial: isSuccesses || isShare,
    poisson: isWhole && low >= 0,
    quasipoisson: low >= 0,
    negative_binomial: isWhole && low >= 0,
    gamma: low >= 0 && outcome.distinct > 2,
  };
  return Object.keys(FAMILIES).filter((family) => suits[family] ?? true);
}

/** The changes that give a model this formula and family, and take away what only another family would show. */
export function withFamily(table, model, text, family = "gaussian") {
  let formula = new Formula(text, table);
  const rewrite = (changed) => (formula = new Formula((text = changed), table));
  const outcome = named(table, formula.outcome);
  const isOutOfTrials = OUT_OF_TRIALS.includes(family);
  if (formula.trials && !isOutOfTrials) rewrite(formula.withTrials(""));
  if (formula.exposure && !PER_EXPOSURE.includes(family)) rewrite(formula.withExposure(""));
  if (["log", "root"].includes(formula.outcomeShape) && family !== "gaussian") {
    rewrite(formula.withOutcomeShape("plain"));
  }
  // R's own link for gamma is the inverse, whose coefficients few can read.
  const changes = { ...TIED_TO_FAMILY, family, link: family === "gamma" ? "log" : null };
  // A gamma amount is never zero, so zeros need a part of their own.
  if (family === "gamma" && outcome && rangeOf(table, outcome).low === 0) changes.zeros = "hurdle";
  if (isOutOfTrials && outcome && formula.outcomeShape === "plain") {
    const [trials] = trialsFor(table, outcome);
    if (isCodedYesOrNo(table, outcome)) changes.column_types = withEntry(model.column_types, outcome.name, "category");
    else if (trials && rangeOf(table, outcome).high > 1) rewrite(formula.withTrials(trials.name));
  }
  return { ...changes, formula: text };
}

/** The changes that give a model a formula with a new outcome, and the family that its values suggest. */
export function withOutcomeOf(table, model, text) {
  return withFamily(table, model, text, suggestedFamily(table, new Formula(text, table).outcome)?.family);
}

/** `{no, yes}`: the levels that a model counts as 0 and 1. Null unless its response is a column of two values. */
export function answersOf(table, formula, model) {
  const outcome = named(table, formula.outcome);
  if (outcome?.distinct !== 2 || !["plain", "category"].includes(formula.outcomeShape)) return null;
  if (isNumber(outcome) && !OUT_OF_TRIALS.includes(model.family)) return null;
  const levels = levelsOf(table, outcome);
  const [no, yes] = String(entryOf(model.reference_levels, outcome.name)) === levels[1] ? levels.toReversed() : levels;
  return { no, yes };
}

/** Tables tend to end with their outcome. */
export function suggestedDraft(table) {
  const columns = usableColumns(table);
  const isMeasured = (column) => isNumber(column) && !BOOKKEEPING.test(column.name);
  const outcome = columns.findLast(isMeasured) ?? columns.findLast(canBeOutcome);
  if (!outcome) return { model: { formula: "" }, options: {} };
  const others = columns.filter((column) => column !== outcome && canPredict(column));
  // Among several, a guess could stay ticked unnoticed.
  const predictor = others.length === 1 && others[0];
  const formula = `${quoted(outcome.name)} ~ ${predictor ? quoted(predictor.name) : "1"}`;
  return { model: withOutcomeOf(table, {}, formula), options: {} };
}
