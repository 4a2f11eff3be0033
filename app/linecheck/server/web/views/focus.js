// The effect that the user cares about, in one sentence and a curve.

import { tidyModel } from "../model/settings.js";
import { Answered, Badge, Button, Card } from "../parts/basics.js";
import { Figures } from "../parts/chart.js";
import { ModelName } from "../parts/model-name.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { check } from "../state/work.js";
import { html } from "../vendor/htm-preact.js";

const STANDING = { pass: "Holds", warn: "With caution", fail: "Do not use", not_assessed: "Unknown" };
const MOST_OFFERED = 12;

export function Focus({ work, attempt, report: { focus }, table }) {
  const answer = useAnswer(questions.effects(work, attempt, { variables: [focus.variable] }));
  const title = html`The effect of ${focus.variable} <${Badge} status=${focus.status}>${STANDING[focus.status]}<//>`;
  const repaired = focus.repaired_model && { ...attempt, model: tidyModel(focus.repaired_model) };
  const repair = html`
    <div class="remedy">
      <div>
        <p class="quiet">It was compared with its effect in</p>
        <${ModelName} model=${repaired?.model} table=${table} />
      </div>
      <${Button} onClick=${() => check(work, repaired, "")}>Use that model<//>
    </div>
  `;
  return html`
    <${Card} id="focus" title=${title}>
      <p class="summary">${focus.summary}</p>
      <${Answered} answer=${answer}>${({ plots }) => html`<${Figures} plots=${plots} />`}<//>
      ${repaired && repair}
    <//>
  `;
}

export function FocusOffer({ formula: { predictors }, refit }) {
  if (predictors.length === 0) return null;
  const choice = (focus) => html`<${Button} class="chip" onClick=${() => refit({ options: { focus } })}>${focus}<//>`;
  return html`
    <${Card} id="focus" title="Which effect do you care about?">
      <p class="quiet">Choose one to get its size in a sentence, and to learn whether any problem changes it.</p>
      <div class="row">${predictors.slice(0, MOST_OFFERED).map(choice)}</div>
    <//>
  `;
}
