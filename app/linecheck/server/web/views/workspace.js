// One work on screen: its table and form at the side, and one view of it beside them.

import { ModelForm, editorOf } from "../form/form.js";
import { PredictionsForm } from "../form/predictions.js";
import { suggestedDraft } from "../model/outcomes.js";
import { changesFor } from "../model/settings.js";
import { FollowContext, reveal } from "../parts/advice.js";
import { Button, useLatest } from "../parts/basics.js";
import { ProblemContext } from "../parts/fields.js";
import { addressOf } from "../state/store.js";
import { useTable } from "../state/tables.js";
import { attemptNumbered, changeReading, check, chooseTask, withChanges } from "../state/work.js";
import { html, useEffect, useMemo } from "../vendor/htm-preact.js";
import { BatchView } from "./batch.js";
import { CompareView } from "./compare.js";
import { DataView } from "./data.js";
import { EffectsView } from "./effects.js";
import { Fitted } from "./fitted.js";
import { PredictView } from "./predict.js";
import { ResultView } from "./result.js";
import { Source } from "./source.js";
import { ValidationView, useJudging } from "./validation.js";

const VIEWS = {
  data: { title: "Data" },
  result: { title: "Result", View: ResultView },
  effects: { title: "Effects", View: EffectsView },
  groups: { title: "Groups", View: BatchView },
  predict: { title: "Predict", View: PredictView },
  compare: { title: "Compare", View: CompareView },
};
const VIEWS_OF_PREDICTIONS = { data: VIEWS.data, result: { title: "Result", View: ValidationView } };

export function Workspace({ work, view }) {
  const plain = useTable(work, work.reading);
  const suggested = useLatest(useMemo(() => plain.value && suggestedDraft(plain.value), [plain.value]));
  const draft = work.draft ?? suggested;
  const reading = useTable(work, work.reading, draft?.model);
  // While the file is read again, the last table holds the form and the reading settings in place.
  const lastTable = useLatest(reading.value);
  const table = reading.problem ? undefined : lastTable;
  const editor = table && editorOf(work, table, draft);
  const judging = useJudging(work, editor);
  const attempt = work.isJudging ? undefined : attemptNumbered(work, work.shown);
  const views = work.isJudging ? VIEWS_OF_PREDICTIONS : VIEWS;
  const hasResult = Boolean(table && (attempt || work.isJudging));
  const shown = hasResult && Object.hasOwn(views, view) ? view : "data";

  useEffect(() => reveal(document.querySelector("#source h1"), "end"), []);
  useEffect(() => {
    if (attempt && !work.checking && !work.problem) reveal(document.getElementById("views"), "start");
  }, [work.shown, work.checking]);

  const follow = (action) => {
    const changes = changesFor(action, { ...editor, reading: work.reading });
    return changes.reading ? changeReading(work, changes.reading) : check(work, withChanges(editor, changes));
  };
  const tab = ([name, { title, View }]) =>
    View && !hasResult
      ? html`<a aria-disabled="true">${title}</a>`
      : html`<a href=${addressOf(work, name)} aria-current=${name === shown ? "page" : undefined}>${title}</a>`;
  const form = () =>
    work.isJudging ? html`<${PredictionsForm} ...${judging} />` : html`<${ModelForm} work=${work} editor=${editor} />`;
  const content = () => {
    const { View } = views[shown];
    if (!View) return html`<${DataView} work=${work} reading=${reading} editor=${editor} attempt=${attempt} />`;
    if (work.isJudging) return html`<${View} work=${work} ...${judging} />`;
    return html`<${Fitted} work=${work} attempt=${attempt} editor=${editor} View=${View} />`;
  };
  return html`
    <main id="work" data-view=${shown}>
      <${ProblemContext.Provider} value=${reading.problem}><${FollowContext.Provider} value=${follow}>
        <aside aria-label="The table and the model">
          <${Source} work=${work} reading=${reading} table=${table} />
          ${editor && html`<${Task} work=${work} />`}
          ${editor && form()}
        </aside>
        <div id="views" tabindex="-1">
          <nav class="tabs" aria-label="Views">${Object.entries(views).map(tab)}</nav>
          ${content()}
        </div>
      <//><//>
    </main>
  `;
}

function Task({ work }) {
  const option = (text, isJudging) => html`
    <${Button} aria-pressed=${String(work.isJudging === isJudging)} onClick=${() => chooseTask(work, isJudging)}>
      ${text}
    <//>
  `;
  return html`
    <div id="task" role="group" aria-label="What to do with the table">
      ${option("Fit a model", false)}${option("Judge predictions", true)}
    </div>
  `;
}
