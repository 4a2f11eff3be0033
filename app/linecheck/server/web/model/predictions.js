// A request to judge predictions that were made elsewhere, and the columns to suggest for it.

import { canBeOutcome, isNumber, namesOf } from "./columns.js";

const LIKELY_NAMES = {
  predicted: /pred|fitted|forecast|hat$|prob|score|risk|expected/i,
  observed: /observ|actual|outcome|truth|true|target|label|^y$/i,
  lower: /lower|lwr|(^|_)lo(w|$)/i,
  upper: /upper|upr|(^|_)hi(gh|$)/i,
};
const FEWEST_DRAWS = 10;

/** Only what the columns make plain: a wrong guess would be judged at once, and look like a result. */
export function suggestedPredictions(columns) {
  const likely = (role, suits, ...taken) =>
    namesOf(columns.filter(suits)).find((name) => LIKELY_NAMES[role].test(name) && !taken.includes(name));
  const [lower, upper] = [likely("lower", isNumber), likely("upper", isNumber)];
  const predicted = likely("predicted", isNumber, lower, upper);
  const others = namesOf(columns.filter(canBeOutcome)).filter((name) => ![lower, upper, predicted].includes(name));
  const observed = predicted && others.length === 1 ? others[0] : likely("observed", canBeOutcome, lower, upper, predicted);
  return { observed, predicted, ...(predicted && lower && upper && { lower, upper }) };
}

/** The runs of numbered columns, such as sim_1 to sim_200, that could hold draws from a model. */
export function runsOfDraws(columns) {
  const numbered = namesOf(columns.filter(isNumber)).filter((name) => /\d$/.test(name));
  const runs = Map.groupBy(numbered, (name) => name.replace(/\d+$/, ""));
  return [...runs.values()].filter((run) => run.length >= FEWEST_DRAWS);
}
