// Predictions that were made elsewhere: whether they can be trusted, how good they are, and where they fail.

import { usableColumns } from "../model/columns.js";
import { suggestedPredictions } from "../model/predictions.js";
import { changesFor, settingsOf, tidy } from "../model/settings.js";
import { FollowContext } from "../parts/advice.js";
import { Answered, Card, useLatest } from "../parts/basics.js";
import { RemovableChip } from "../parts/model-name.js";
import { LinkedPoints } from "../parts/points.js";
import { figure, humanised } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { changePredictions, changeReading } from "../state/work.js";
import { html } from "../vendor/htm-preact.js";
import { Checks } from "./checks.js";
import { describeRow } from "./rows.js";
import { Share } from "./share.js";
import { Verdict } from "./verdict.js";

const SCORES = {
  n: "Rows",
  bias: "Mean of observed − predicted",
  rmse: "RMSE",
  mae: "Mean absolute error",
  r_squared: "R²",
  brier: "Brier score",
  auc: "AUC",
  share_below: "Share at or below",
  coverage: "Share within the bounds",
};
// The form has a control for each of these. Any other field is listed above the result.
const IN_THE_FORM = new Set([
  ...["observed", "predicted", "quantile", "lower", "upper", "level", "simulated", "features", "reference_levels"],
  ...["order_by", "rows_in_time_order", "cluster_by", "weights", "weight_type"],
]);

/** What the form and the result share: the request as it stands, its answer, and the way to change it. */
export function useJudging(work, editor) {
  const table = work.isJudging ? editor?.table : null;
  const columns = table ? usableColumns(table) : [];
  const predictions = work.predictions ?? suggestedPredictions(columns);
  // A column's type is set in the preview, whichever task the table is for.
  const request = tidy({ ...predictions, column_types: editor?.model.column_types });
  // An empty list is a choice too.
  if (predictions.features) request.features = predictions.features;
  const isComplete = Boolean(table && request.observed && request.predicted);
  const answer = useAnswer(isComplete && questions.validation(work, request));
  const features = useLatest(answer.value?.predictions.features) ?? [];
  const set = ({ column_types, ...changes }) => {
    if (column_types !== undefined) editor.setModel({ column_types });
    changePredictions(work, { ...predictions, ...changes });
  };
  return { table, columns, predictions, request, isComplete, answer, features, set };
}

export function ValidationView({ work, table, request, isComplete, answer, set }) {
  if (!isComplete) {
    return html`
      <${Card} title="Judge predictions">
        <p>
          Choose the column of what happened, and that of what a model said would happen. The model can be of any kind,
          and nothing is refitted.
        </p>
      <//>
    `;
  }
  const follow = (action) => {
    const changes = changesFor(action, { predictions: request, reading: work.reading, options: {} });
    return changes.reading ? changeReading(work, changes.reading) : set(changes.predictions ?? {});
  };
  const leaveOut = (row) => set({ exclude_rows: [...new Set(request.exclude_rows).add(row)] });
  const chip = ({ field, phrase }) =>
    !IN_THE_FORM.has(field) && html`<${RemovableChip} phrase=${phrase} onRemove=${() => set({ [field]: null })} />`;
  const download = {
    text: "Download report",
    asked: questions.validation(work, request, "html"),
    ending: "predictions.html",
  };
  const fields = { ...work.reading, predictions: request };
  const result = (report) => html`
    <${LinkedPoints} describe=${(row, label) => describeRow(table, report, row, label)} onLeaveOut=${leaveOut}>
      <${Verdict} report=${report} table=${table} />
      <${Scores} ...${report} />
      <${Checks} report=${report} />
    <//>
  `;
  return html`
    <section id="fitted" class="card">
      <div class="heading">
        <h2>${request.predicted} as a prediction of ${request.observed}</h2>
        <${Share} work=${work} endpoint="validate" fields=${fields} downloads=${[download]} />
      </div>
      <div class="model-name">${settingsOf(request, table).map(chip)}</div>
    </section>
    <div id="results">
      <${FollowContext.Provider} value=${follow}><${Answered} answer=${answer}>${result}<//><//>
    </div>
  `;
}

function Scores({ scores, recalibration }) {
  const score = ([name, value]) =>
    value !== null && html`<div><dt>${SCORES[name] ?? humanised(name)}</dt><dd>${figure(value)}</dd></div>`;
  return html`
    <${Card} id="scores" title="Scores">
      <dl class="statistics">${Object.entries(scores).map(score)}</dl>
      ${recalibration && html`<p>${recalibration.summary}</p>`}
    <//>
  `;
}
