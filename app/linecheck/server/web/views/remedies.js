// Changed models that the service has already fitted and checked, each one press away.

import { tidyModel } from "../model/settings.js";
import { Notes } from "../parts/advice.js";
import { Answered, Button, Card, Fold } from "../parts/basics.js";
import { Figures } from "../parts/chart.js";
import { ModelName } from "../parts/model-name.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { check } from "../state/work.js";
import { html } from "../vendor/htm-preact.js";
import { isOfFocus } from "./focus.js";

const IN_VIEW = 2;
const EFFECTS_IN_VIEW = 3;

export function Remedies({ work, attempt, table }) {
  const answer = useAnswer(questions.remedies(work, attempt));
  const item = ({ summary, model, interpretation, effects }, i) => html`
    <div class="remedy">
      <div>
        <p><b>${i + 1}. </b>${summary}</p>
        <${ModelName} model=${tidyModel(model)} options=${attempt.options} table=${table} />
        <p class="quiet">${interpretation}</p>
        ${effects?.slice(0, EFFECTS_IN_VIEW).map((effect) => html`<p class="quiet">${effect.summary}</p>`)}
      </div>
      <${Button}
        class=${i === 0 ? "primary" : ""}
        onClick=${() => check(work, { ...attempt, model: tidyModel(model) }, interpretation)}
      >
        Apply
      <//>
    </div>
  `;
  const list = ({ remedies, notes, plots = [] }) => {
    const items = remedies.map(item);
    return html`
      ${items.slice(0, IN_VIEW)}
      ${items.length > IN_VIEW && html`<${Fold} title="${items.length - IN_VIEW} more">${items.slice(IN_VIEW)}<//>`}
      <${Figures} plots=${plots.filter((plot) => !isOfFocus(plot))} />
      <${Notes} notes=${notes} />
      ${items.length + notes.length === 0 && html`<p class="quiet">No change to the model would help.</p>`}
    `;
  };
  return html`<${Card} id="remedies" title="Remedies, already tried"><${Answered} answer=${answer}>${list}<//><//>`;
}
