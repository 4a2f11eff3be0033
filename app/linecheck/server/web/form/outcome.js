// What the model explains, and what kind of thing that is.

import { familyOf, isOrdered, zerosFor } from "../model/choices.js";
import { canBeOutcome, isCodedYesOrNo, isNumber, namesOf, rangeOf, suggestedFamily } from "../model/columns.js";
import { TYPED } from "../model/formula.js";
import {
  OUT_OF_TRIALS,
  PER_EXPOSURE,
  answersOf,
  familiesFor,
  trialsFor,
  withFamily,
  withOutcomeOf,
} from "../model/outcomes.js";
import { FAMILIES, ZEROS, withEntry } from "../model/settings.js";
import { Choice, Entry } from "../parts/fields.js";
import { html, useMemo } from "../vendor/htm-preact.js";

export function Outcome(editor) {
  const { table, columns, model, formula, setModel } = editor;
  const column = columns.find(({ name }) => name === formula.outcome);
  const family = familyOf(model);
  const suggestion = useMemo(() => suggestedFamily(table, formula.outcome), [table, formula.outcome]);
  const families = useMemo(() => familiesFor(table, formula, model), [table, formula.response, model.weights]);
  // A part of the formula keeps its control under any family, so that nothing is fitted unseen.
  const parts = [
    family === "gaussian" && column && isNumber(column) && Scale,
    answersOf(table, formula, model) && Answer,
    (OUT_OF_TRIALS.includes(family) || formula.trials) && Trials,
    (PER_EXPOSURE.includes(family) || formula.exposure) && Exposure,
    (model.zeros || (column && rangeOf(table, column).low === 0 && zerosFor(editor).length > 0)) && Zeros,
  ];
  return html`
    <h2>What do you want to explain?</h2>
    <${Choice}
      label="Outcome"
      id="outcome"
      value=${formula.outcome}
      choices=${[!formula.outcome && ["", "Choose a column"], ...namesOf(columns.filter(canBeOutcome))]}
      onChoose=${(name) => setModel(withOutcomeOf(table, model, formula.withOutcome(name)))}
    />
    <${Choice}
      label="Kind of outcome"
      name="/model/family"
      value=${family}
      choices=${Object.entries(FAMILIES).filter(([name]) => name === family || families.includes(name))}
      hint=${suggestion && `${suggestion.reason}, which suggests “${FAMILIES[suggestion.family]}”.`}
      onChoose=${(chosen) => setModel(withFamily(table, model, model.formula, chosen))}
    />
    ${column && parts.map((Part) => Part && html`<${Part} ...${editor} column=${column} />`)}
  `;
}

function Scale({ table, column, model, formula, setFormula }) {
  const { low } = rangeOf(table, column);
  const offered = (shape, text, suits) => (suits || formula.outcomeShape === shape) && [shape, text];
  return html`
    <${Choice}
      label="On the scale of"
      value=${formula.outcomeShape}
      choices=${[
        ["plain", "Its own units"],
        offered("log", "Its log: effects in percent", low > 0),
        offered("root", "Its square root", low >= 0),
        offered("change", "Its change from the step before", isOrdered(model)),
        offered(TYPED, formula.response, false),
      ]}
      onChoose=${(shape) => setFormula(formula.withOutcomeShape(shape))}
    />
  `;
}

function Answer({ table, column, model, formula, setModel }) {
  const { no, yes } = answersOf(table, formula, model);
  // Only a category has a level to count as yes, so the choice makes the column one.
  const isUnsettled = formula.outcomeShape === "plain" && isCodedYesOrNo(table, column);
  const choose = (chosen) =>
    setModel({
      reference_levels: withEntry(model.reference_levels, column.name, chosen === yes ? no : yes),
      ...(isNumber(column) && { column_types: withEntry(model.column_types, column.name, "category") }),
    });
  return html`
    <${Choice}
      label="Model the chance of"
      value=${isUnsettled ? null : yes}
      choices=${[isUnsettled && [null, "Choose an answer"], ...[no, yes].sort()]}
      onChoose=${choose}
    />
  `;
}

function Trials({ table, column, model, formula, setFormula }) {
  const trials = useMemo(() => namesOf(trialsFor(table, column)), [table, column.name]);
  const isOneTry = rangeOf(table, column).high <= 1 || !formula.trials;
  if (!formula.trials && (trials.length === 0 || answersOf(table, formula, model))) return null;
  return html`
    <${Choice}
      label="Counted out of"
      value=${formula.trials}
      choices=${[isOneTry && ["", "One try in each row"], ...trials]}
      onChoose=${(name) => setFormula(formula.withTrials(name))}
    />
  `;
}

function Exposure({ table, columns, column, formula, setFormula }) {
  const sizes = columns.filter((other) => isNumber(other) && other !== column && rangeOf(table, other).low >= 0);
  return html`
    <${Choice}
      label="As a rate per"
      value=${formula.exposure}
      choices=${[["", "Nothing: rows are alike in size"], ...namesOf(sizes)]}
      onChoose=${(name) => setFormula(formula.withExposure(name))}
    />
  `;
}

function Zeros(editor) {
  const { model, setModel } = editor;
  const kinds = Object.entries(ZEROS).filter(([kind]) => kind === model.zeros || zerosFor(editor).includes(kind));
  const terms = html`
    <div class="dependent">
      <${Entry}
        label="The zeros depend on"
        name="/model/zero_formula"
        placeholder="The same predictors. Or: age + sex"
        value=${model.zero_formula?.replace(/^\s*~ ?/, "")}
        onType=${(text) => setModel({ zero_formula: text && `~ ${text}` })}
      />
    </div>
  `;
  return html`
    <${Choice}
      label="The zeros"
      name="/model/zeros"
      value=${model.zeros}
      choices=${[(model.family !== "gamma" || !model.zeros) && [null, "Are like any other value"], ...kinds]}
      onChoose=${(zeros) => setModel({ zeros, ...(!zeros && { zero_formula: null }) })}
    />
    ${model.zeros && terms}
  `;
}
