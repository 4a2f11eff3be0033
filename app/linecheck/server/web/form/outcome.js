// What the model explains, and what kind of thing that is.

import { canBeOutcome, isNumber, namesOf, suggestedFamily } from "../model/columns.js";
import { TYPED } from "../model/formula.js";
import { FAMILIES, TIED_TO_FAMILY } from "../model/settings.js";
import { Choice } from "../parts/fields.js";
import { html, useMemo } from "../vendor/htm-preact.js";

const OUT_OF_TRIALS = ["binomial", "quasibinomial"];
const PER_EXPOSURE = ["poisson", "quasipoisson", "negative_binomial"];

export function Outcome({ table, columns, model, formula, setModel, setFormula }) {
  const { outcome } = formula;
  const family = model.family ?? "gaussian";
  const suggestion = useMemo(() => suggestedFamily(table, outcome), [table, outcome]);
  const otherNumbers = namesOf(columns.filter((column) => isNumber(column) && column.name !== outcome));

  const chooseOutcome = (column) =>
    setModel({
      formula: formula.withOutcome(column),
      family: suggestedFamily(table, column)?.family,
      ...TIED_TO_FAMILY,
    });
  const chooseFamily = (chosen) =>
    setModel({
      ...TIED_TO_FAMILY,
      family: chosen,
      // R's own link for gamma is the inverse, whose coefficients few can read.
      link: chosen === "gamma" ? "log" : null,
      formula: formulaFor(chosen, formula) ?? model.formula,
    });

  const scale = html`
    <${Choice}
      label="On the scale of"
      value=${formula.outcomeShape}
      choices=${[
        ["plain", "Its own units"],
        ["log", "Its log: effects in percent"],
        ["root", "Its square root"],
        (model.order_by || model.rows_in_time_order) && ["change", "Its change from the step before"],
        formula.outcomeShape === TYPED && [TYPED, formula.response],
      ]}
      onChoose=${(shape) => setFormula(formula.withOutcomeShape(shape))}
    />
  `;
  const trials = html`
    <${Choice}
      label="Counted out of"
      value=${formula.trials}
      choices=${[["", "One try in each row"], ...otherNumbers]}
      onChoose=${(column) => setFormula(formula.withTrials(column))}
    />
  `;
  const exposure = html`
    <${Choice}
      label="As a rate per"
      value=${formula.exposure}
      choices=${[["", "Nothing: rows are alike in size"], ...otherNumbers]}
      onChoose=${(column) => setFormula(formula.withExposure(column))}
    />
  `;
  return html`
    <h2>What do you want to explain?</h2>
    <${Choice}
      label="Outcome"
      id="outcome"
      value=${outcome}
      choices=${[!outcome && ["", "Choose a column"], ...namesOf(columns.filter(canBeOutcome))]}
      onChoose=${chooseOutcome}
    />
    <${Choice}
      label="Kind of outcome"
      name="/model/family"
      value=${family}
      choices=${Object.entries(FAMILIES)}
      hint=${suggestion && `${suggestion.reason}, which suggests “${FAMILIES[suggestion.family]}”.`}
      onChoose=${chooseFamily}
    />
    ${outcome && family === "gaussian" && scale}
    ${outcome && OUT_OF_TRIALS.includes(family) && otherNumbers.length > 0 && trials}
    ${outcome && PER_EXPOSURE.includes(family) && exposure}
  `;
}

/** The formula without what another family's own control put there; null if there is nothing of the kind. */
function formulaFor(family, formula) {
  if (formula.trials && !OUT_OF_TRIALS.includes(family)) return formula.withTrials("");
  if (formula.exposure && !PER_EXPOSURE.includes(family)) return formula.withExposure("");
  if (["log", "root"].includes(formula.outcomeShape) && family !== "gaussian") return formula.withOutcomeShape("plain");
  return null;
}
