// The model form. It draws the work's draft and nothing else; each control writes its own part of that draft.

import { standingReferences } from "../model/choices.js";
import { suggestedFamily, usableColumns } from "../model/columns.js";
import { Formula, TYPED } from "../model/formula.js";
import { withFamily } from "../model/outcomes.js";
import { Problem, controlFor, reveal } from "../parts/advice.js";
import { Entry, ProblemContext, pointerOf } from "../parts/fields.js";
import { changeDraft, check, removalOf, withChanges } from "../state/work.js";
import { html, useEffect, useRef } from "../vendor/htm-preact.js";
import { Design } from "./design.js";
import { MoreSettings, OtherSettings } from "./more.js";
import { Outcome } from "./outcome.js";
import { Predictors } from "./predictors.js";
import { Question } from "./question.js";

/** What every section of the form is given. */
export function editorOf(work, table, draft) {
  const columns = usableColumns(table);
  const formula = new Formula(draft.model.formula, table);
  const references = standingReferences(table, columns, formula, draft.model);
  const setModel = (model) => changeDraft(work, withChanges(draft, { model }));
  return {
    // What has lost its column is neither shown nor sent. The draft keeps it, in case the column is only being retyped.
    ...withChanges(draft, {
      model: { reference_levels: references },
      options: { focus: formula.has(draft.options.focus) ? draft.options.focus : null },
    }),
    table,
    columns,
    formula,
    setModel,
    setFormula: (text) => setModel({ formula: text }),
    removeSetting: (field) => setModel(removalOf(work, draft.model, field)),
    setOptions: (options) => changeDraft(work, withChanges(draft, { options })),
  };
}

/** A family that was suggested for one outcome must not stay, unnoticed, when another is typed in its place. */
function typedModel({ table, model }, text, lastOutcome) {
  const { outcome, outcomeShape } = new Formula(text, table);
  const isReplaced = outcome && outcome !== lastOutcome && outcomeShape !== TYPED;
  const wasSuggested = isReplaced && model.family && model.family === suggestedFamily(table, lastOutcome)?.family;
  if (!wasSuggested) return { formula: text };
  const family = outcomeShape === "plain" ? suggestedFamily(table, outcome)?.family : undefined;
  return family === model.family ? { formula: text } : { ...withFamily(table, model, text, family), formula: text };
}

export function ModelForm({ work, editor }) {
  const form = useRef();
  // A formula that is half typed has no outcome.
  const lastOutcome = useRef();
  lastOutcome.current = editor.formula.outcome || lastOutcome.current;
  useEffect(() => {
    if (!work.problem || work.problem.isCancelled) return;
    reveal(controlFor(pointerOf(work.problem)) ?? form.current.querySelector("#check"));
  }, [work.problem]);
  const submit = (event) => {
    event.preventDefault();
    check(work, editor);
  };
  return html`
    <form id="model" class="card" aria-label="The model" ref=${form} onSubmit=${submit}>
      <${ProblemContext.Provider} value=${work.problem}>
        <${Outcome} ...${editor} />
        <${Predictors} ...${editor} />
        <${Entry}
          tag="textarea"
          label="As a formula, which you may edit"
          name="/model/formula"
          class="code"
          rows="2"
          required
          value=${editor.model.formula}
          onType=${(text) => editor.setModel(typedModel(editor, text, lastOutcome.current))}
          onKeyDown=${(event) => event.key === "Enter" && !event.shiftKey && submit(event)}
        />
        <${Question} ...${editor} />
        <${Design} ...${editor} />
        <${MoreSettings} ...${editor} />
        <${OtherSettings} ...${editor} />
      <//>
      <footer>
        <${Problem} problem=${work.problem} />
        <button id="check" class="primary">Check this model</button>
      </footer>
    </form>
  `;
}
