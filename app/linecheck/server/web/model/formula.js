// A formula as the form's controls see it. Every change gives a new formula, and touches only its own part.

import {
  isSameText,
  mapVariables,
  namesIn,
  quoted,
  randomTerm,
  renamed,
  split,
  sumOf,
  termsOf,
  variablesOf,
} from "./syntax.js";

/** The ways to put a column in a formula that the form offers. Any other is kept, and shown as typed. */
const SHAPES = {
  plain: (name) => name,
  log: (name) => `log(${name})`,
  root: (name) => `sqrt(${name})`,
  curve: (name) => `ns(${name}, df = 3)`,
  category: (name) => `factor(${name})`,
  lag: (name) => `lag(${name})`,
  change: (name) => `diff(${name})`,
  month: (name) => `month(${name})`,
  weekday: (name) => `weekday(${name})`,
};
export const TYPED = "typed";

const written = (shape, column) => SHAPES[shape](quoted(column));
const mentions = (text, column) => namesIn(text).includes(column);
const isOffset = (term) => /^offset\s*\(/.test(term);

function shapeOf(variables, column) {
  const fits = (shape) => variables.every((variable) => isSameText(variable, written(shape, column)));
  return Object.keys(SHAPES).find(fits) ?? TYPED;
}

export class Formula {
  constructor(text, table) {
    const columns = table.columns.map((column) => column.name);
    const [response, right = ""] = split(text, "~").map((side) => side.text);
    const [sum, absorbed = ""] = split(right, "|").map((part) => part.text);
    Object.assign(this, { table, columns, response, absorbed });
    this.terms = this.#withoutDot(termsOf(sum).filter((term) => term !== "1"));
  }

  /** Spells out the dot that stands for every other column. */
  #withoutDot(terms) {
    if (!terms.includes(".")) return terms;
    const others = this.columns.filter((column) => !mentions(this.response, column)).map(quoted);
    const kept = others.filter((name) => !terms.includes(`- ${name}`));
    const rest = terms.filter((term) => term !== "." && !others.some((name) => term === `- ${name}`));
    return [...kept, ...rest];
  }

  #with({ response = this.response, terms = this.terms, absorbed = this.absorbed }) {
    return `${response} ~ ${sumOf(terms) || "1"}${absorbed && ` | ${absorbed}`}`;
  }

  #columnsIn(text) {
    return [...new Set(namesIn(text))].filter((name) => this.columns.includes(name));
  }

  #replacing(column, replace) {
    const replaceOwn = (variable) => (mentions(variable, column) && !isOffset(variable) ? replace() : variable);
    return termsOf(mapVariables(sumOf(this.terms), replaceOwn));
  }

  get #variables() {
    return variablesOf(sumOf(this.terms.filter((term) => !term.startsWith("-") && !isOffset(term))));
  }

  get outcome() {
    return this.#columnsIn(this.response)[0] ?? "";
  }

  get outcomeShape() {
    return shapeOf([this.response], this.outcome);
  }

  withOutcome(column) {
    // A formula whose outcome is not in this table was written for another sheet, as were its other unknown terms.
    const belongs = (term) => this.outcome || this.#columnsIn(term).length > 0;
    // An offset is what the old outcome was a rate per.
    const terms = this.#replacing(column, () => "").filter((term) => belongs(term) && !isOffset(term));
    return this.#with({ response: quoted(column), terms });
  }

  /** Puts another column in the outcome's place, inside any transform of it. */
  withResponseColumn(column) {
    return this.#with({ response: renamed(this.response, this.outcome, column) });
  }

  withOutcomeShape(shape) {
    return this.#with({ response: written(shape, this.outcome) });
  }

  /** The column that the outcome is a count out of, in `cbind(successes, trials - successes)`. */
  get trials() {
    const column = this.#columnsIn(this.response)[1];
    return column && isSameText(this.response, this.#outOf(column)) ? column : "";
  }

  withTrials(column) {
    return this.#with({ response: column ? this.#outOf(column) : quoted(this.outcome) });
  }

  #outOf(trials) {
    return `cbind(${quoted(this.outcome)}, ${quoted(trials)} - ${quoted(this.outcome)})`;
  }

  get predictors() {
    return this.#columnsIn(this.#variables.join(" + "));
  }

  /** Whether the effect that `options.focus` names is in this formula. */
  has(focus) {
    const name = focus?.variable ?? focus ?? "";
    const reversed = name.split(":").reverse().join(":");
    return this.predictors.includes(name) || this.interactingPairs.some((pair) => pair === name || pair === reversed);
  }

  /** Every column on the right of the formula: a prediction needs a value for each. */
  get inputs() {
    return this.#columnsIn([...this.terms.filter((term) => !term.startsWith("-")), this.absorbed].join(" + "));
  }

  get looksBack() {
    return /\b(lag|diff)\s*\(/.test([this.response, ...this.terms].join(" "));
  }

  withPredictor(column) {
    return this.#with({ terms: [...this.terms, quoted(column)] });
  }

  withoutPredictor(column) {
    return this.#with({ terms: this.#replacing(column, () => "") });
  }

  shapeOf(column) {
    return shapeOf(
      this.#variables.filter((variable) => mentions(variable, column)),
      column,
    );
  }

  withShape(column, shape) {
    return this.#with({ terms: this.#replacing(column, () => written(shape, column)) });
  }

  /** The terms that let one predictor's effect depend on another. */
  get interactions() {
    return this.terms.filter((term) => !term.startsWith("-") && split(term, "*", ":").length > 1);
  }

  /** The pairs of predictors that interact, as `options.focus` names them. */
  get interactingPairs() {
    const pairsOf = (names) => names.flatMap((one, i) => names.slice(i + 1).map((other) => `${one}:${other}`));
    return [...new Set(this.interactions.flatMap((term) => pairsOf(this.#columnsIn(term))))];
  }

  withInteraction(...columns) {
    const variableOf = (column) => this.#variables.find((variable) => mentions(variable, column));
    return this.#with({ terms: [...this.terms, columns.map(variableOf).join(":")] });
  }

  withoutInteraction(interaction) {
    const mainEffects = split(interaction, "*").length > 1 ? variablesOf(interaction) : [];
    const terms = this.terms.flatMap((term) => (term === interaction ? mainEffects : [term]));
    return this.#with({ terms: [...new Set(terms)] });
  }

  /** The column that a count is a rate per, in `offset(log(exposure))`. */
  get exposure() {
    return this.#columnsIn(this.terms.find(isOffset) ?? "")[0] ?? "";
  }

  withExposure(column) {
    const offsets = column ? [`offset(${written("log", column)})`] : [];
    return this.#with({ terms: [...this.terms.filter((term) => !isOffset(term)), ...offsets] });
  }

  get randomGroups() {
    return this.#columnsIn(this.terms.map((term) => randomTerm(term)?.group ?? "").join(" + "));
  }

  /** What varies at random by a column's groups: "1" for their level alone, else the slopes; null for nothing. */
  randomSlopes(column) {
    return this.terms.map(randomTerm).find((random) => random && mentions(random.group, column))?.slopes ?? null;
  }

  get absorbedGroups() {
    return this.#columnsIn(this.absorbed);
  }

  /** Gives a column's groups these random slopes, or none, in place of whatever the formula gave them. */
  withGroup(column, slopes) {
    const terms = this.terms.filter((term) => !mentions(randomTerm(term)?.group ?? "", column));
    const absorbed = sumOf(termsOf(this.absorbed).filter((term) => !mentions(term, column)));
    return this.#with({ terms: slopes ? [...terms, `(${slopes} | ${quoted(column)})`] : terms, absorbed });
  }
}
