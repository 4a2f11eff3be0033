// Which settings suit the rest of a model. The form offers no choice that the service is sure to refuse.

import { isTime, levelsOf } from "./columns.js";
import { TYPED } from "./formula.js";
import { STANDARD_ERRORS, asList } from "./settings.js";

const SUCCESS_LINKS = ["logit", "probit", "cloglog", "log", "identity"];
const COUNT_LINKS = ["log", "sqrt", "identity"];
const LINKS = {
  binomial: SUCCESS_LINKS,
  quasibinomial: SUCCESS_LINKS,
  poisson: COUNT_LINKS,
  quasipoisson: COUNT_LINKS,
  negative_binomial: COUNT_LINKS,
  gamma: ["inverse", "log", "identity"],
};
const MIXED_ERRORS = ["auto", "classical", "cr1", "cr2", "spatial"];
const ABSORBING_FAMILIES = ["gaussian", "poisson", "quasipoisson"];
const MIXED_FAMILIES = ["gaussian", "binomial", "poisson", "negative_binomial"];

export const familyOf = (model) => model.family ?? "gaussian";
export const isOrdered = (model) => Boolean(model.order_by || model.rows_in_time_order);
const absorbedIn = ({ model, formula }) => [...asList(model.absorb), ...formula.absorbedGroups];

export const linksFor = (editor) => (absorbedIn(editor).length > 0 ? [] : (LINKS[editor.model.family] ?? []));

export const canUseFirth = (editor) =>
  ["binomial", "poisson"].includes(editor.model.family) &&
  absorbedIn(editor).length + editor.formula.randomGroups.length === 0;

/** No model has both absorbed and random levels, so each of these looks at the other groups. */
export const canAbsorb = ({ model, formula }, group) =>
  ABSORBING_FAMILIES.includes(familyOf(model)) && formula.randomGroups.every((name) => name === group);

export const canBeRandom = (editor, group) =>
  MIXED_FAMILIES.includes(familyOf(editor.model)) &&
  editor.model.weight_type !== "sampling" &&
  absorbedIn(editor).every((name) => name === group);

export function standardErrorsFor(editor) {
  const { model, formula } = editor;
  const clusters = asList(model.cluster_by).length;
  const hasClusters = clusters + absorbedIn(editor).length + formula.randomGroups.length > 0;
  const suits = {
    cr1: hasClusters,
    cr2: hasClusters,
    spatial: Boolean(model.coordinates),
    survey: clusters < 2,
    ar_hac: isOrdered(model),
    newey_west: isOrdered(model),
  };
  const known = formula.randomGroups.length > 0 ? MIXED_ERRORS : Object.keys(STANDARD_ERRORS);
  return known.filter((method) => suits[method] ?? true);
}

/** Whether a model takes each value of a column as a level of its own. */
export const hasLevels = (column, formula) =>
  !isTime(column) || (formula.predictors.includes(column.name) && formula.shapeOf(column.name) === "category");

/** Those of a model's reference levels that still name a level of one of its categories. */
export function standingReferences(table, columns, formula, model) {
  const stands = ([name, level]) => {
    const column = columns.find((other) => other.name === name);
    if (!column) return model.formula.includes(name) && !table.columns.some((other) => other.name === name);
    const isOutcome = name === formula.outcome;
    if (!isOutcome && !formula.predictors.includes(name)) return false;
    const shape = isOutcome ? formula.outcomeShape : formula.shapeOf(name);
    const isCategory = !isTime(column) || shape === "category";
    return isCategory ? levelsOf(table, column).includes(String(level)) : shape === TYPED;
  };
  return Object.fromEntries(Object.entries(model.reference_levels ?? {}).filter(stands));
}
