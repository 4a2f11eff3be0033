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
const MIXED_LINKS = {
  gaussian: [],
  binomial: ["logit", "probit", "cloglog"],
  poisson: ["log"],
  negative_binomial: ["log"],
};
const ZEROS_BY_FAMILY = {
  poisson: ["hurdle", "inflated"],
  negative_binomial: ["hurdle", "inflated"],
  gamma: ["hurdle"],
};

export const familyOf = (model) => model.family ?? "gaussian";
export const isOrdered = (model) => Boolean(model.order_by || model.rows_in_time_order);
const absorbedIn = ({ model, formula }) => [...asList(model.absorb), ...formula.absorbedGroups];

const isGrouped = (editor) => absorbedIn(editor).length + editor.formula.randomGroups.length > 0;

export function linksFor(editor) {
  const { model, formula } = editor;
  if (absorbedIn(editor).length > 0 || (model.zeros && model.family !== "gamma")) return [];
  const links = LINKS[model.family] ?? [];
  return formula.randomGroups.length > 0 ? links.filter((link) => MIXED_LINKS[model.family]?.includes(link)) : links;
}

export const canUseFirth = (editor) =>
  ["binomial", "poisson"].includes(editor.model.family) && !isGrouped(editor) && !editor.model.zeros;

/** The kinds of zero part that the model could have. */
export const zerosFor = (editor) =>
  isGrouped(editor) || editor.model.estimator === "firth" ? [] : (ZEROS_BY_FAMILY[editor.model.family] ?? []);

/** Whether the errors can have a spread for each level, or carry over in time. */
export const canStructureErrors = (editor) =>
  familyOf(editor.model) === "gaussian" && absorbedIn(editor).length === 0 && editor.model.weight_type !== "sampling";

/** No model has both absorbed and random levels, so each of these looks at the other groups. */
export const canAbsorb = ({ model, formula }, group) =>
  ABSORBING_FAMILIES.includes(familyOf(model)) &&
  !(model.zeros || model.variance_by || model.correlation) &&
  formula.randomGroups.every((name) => name === group);

export const canBeRandom = (editor, group) =>
  Object.hasOwn(MIXED_LINKS, familyOf(editor.model)) &&
  !(editor.model.zeros || editor.model.estimator === "firth" || editor.model.weight_type === "sampling") &&
  absorbedIn(editor).every((name) => name === group);

export function standardErrorsFor(editor) {
  const { model, formula } = editor;
  const clusters = asList(model.cluster_by).length;
  const hasClusters = clusters > 0 || isGrouped(editor);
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
