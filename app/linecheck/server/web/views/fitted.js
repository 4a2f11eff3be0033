// The frame round every view of a fitted model. It says which model that is, and whether the form still holds it.

import { usableColumns } from "../model/columns.js";
import { Formula } from "../model/formula.js";
import { changesFor } from "../model/settings.js";
import { FollowContext } from "../parts/advice.js";
import { Answered, Button } from "../parts/basics.js";
import { ModelName } from "../parts/model-name.js";
import { LinkedPoints } from "../parts/points.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { useTable } from "../state/tables.js";
import { check, isOutOfDate, removalOf, showAttempt, undo, withChanges } from "../state/work.js";
import { html } from "../vendor/htm-preact.js";
import { describeRow } from "./rows.js";
import { Share } from "./share.js";

export function Fitted({ work, attempt, editor, View }) {
  const diagnosis = useAnswer(questions.diagnosis(work, attempt));
  // The table as this attempt read it, which may not be as the form now reads it.
  const reading = useTable(work, attempt.reading, attempt.model);
  const table = reading.value;
  const isStale = isOutOfDate(work, editor, attempt);
  const refit = (changes) => check(work, withChanges(attempt, changes));
  const fields = { ...attempt.reading, model: attempt.model, options: attempt.options };
  const asked = questions.report(work, attempt);
  const download = { text: "Download report", asked, ending: `model-${attempt.number}.html` };

  const view = (report) => {
    const columns = usableColumns(table);
    const formula = new Formula(attempt.model.formula, table);
    const leaveOut = (row) => refit({ model: { exclude_rows: [...new Set(attempt.model.exclude_rows).add(row)] } });
    return html`
      <${LinkedPoints} describe=${(row, label) => describeRow(table, report, row, label)} onLeaveOut=${leaveOut}>
        <${View} ...${{ work, attempt, report, table, columns, formula, refit, isStale }} />
      <//>
    `;
  };
  return html`
    <section id="fitted" class="card">
      <div class="heading">
        <div class="row">
          <h2>Model ${attempt.number}</h2>
          ${work.trail.length > 0 && html`<${Button} class="link" onClick=${() => undo(work)}>Undo<//>`}
          ${work.attempts.length > 1 && html`<${History} work=${work} />`}
        </div>
        <${Share} work=${work} endpoint="diagnose" fields=${fields} downloads=${[download]} isStale=${isStale} />
      </div>
      <${ModelName}
        ...${attempt}
        table=${table}
        onRemove=${(field) => refit({ model: removalOf(work, attempt.model, field) })}
      />
    </section>
    ${isStale && !work.checking && html`<${StaleNotice} work=${work} attempt=${attempt} editor=${editor} />`}
    <div id="results" key=${attempt.number} class=${isStale ? "stale" : ""} aria-busy=${String(Boolean(work.checking))}>
      <${FollowContext.Provider} value=${(action) => refit(changesFor(action, attempt))}>
        <${Answered} answer=${table ? diagnosis : reading}>${view}<//>
      <//>
    </div>
  `;
}

function History({ work }) {
  const step = (attempt) => html`
    <${Button}
      class="step ${attempt.status}"
      aria-label="Model ${attempt.number}: ${attempt.model.formula}"
      title=${attempt.model.formula}
      aria-current=${attempt.number === work.shown ? "true" : undefined}
      onClick=${() => showAttempt(work, attempt)}
    >
      ${attempt.number}
    <//>
  `;
  return html`<nav class="row history" aria-label="The models tried">${work.attempts.map(step)}</nav>`;
}

function StaleNotice({ work, attempt, editor }) {
  const hasFailed = work.problem && !work.problem.isCancelled;
  return html`
    <div id="stale" class="notice warn" role="status">
      <p>
        <b>These are the results of the previous model, model ${attempt.number}. </b>
        The one in the form ${hasFailed ? "could not be fitted" : "has not been checked"}.
      </p>
      <div class="row">
        <${Button} class="primary" onClick=${() => check(work, editor)}>Check the new model<//>
        <${Button} onClick=${() => showAttempt(work, attempt)}>Put model ${attempt.number} back<//>
      </div>
    </div>
  `;
}
