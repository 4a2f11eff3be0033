// Each predictor's effect in the outcome's own units, and whether groups of rows agree about it.

import { canGroup, namesOf } from "../model/columns.js";
import { Notes } from "../parts/advice.js";
import { Answered, Badge, Card } from "../parts/basics.js";
import { Figures } from "../parts/chart.js";
import { Choice } from "../parts/fields.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { html, useState } from "../vendor/htm-preact.js";

export function EffectsView(fitted) {
  return html`<${Agreement} ...${fitted} />`;
}

function Agreement({ work, attempt, report, columns, formula }) {
  const [by, setBy] = useState(null);
  const [term, setTerm] = useState(null);
  const answer = useAnswer(by && questions.coverage(work, attempt, { by, term }));
  const groupings = namesOf(columns.filter(canGroup)).filter((name) => name !== formula.outcome);
  const terms = report.fit.coefficients.filter((coefficient) => !coefficient.aliased).map(({ term }) => term);
  const agreement = ({ status, summary, plots, notes }) => html`
    <p><${Badge} status=${status} /> ${summary}</p>
    <${Figures} plots=${plots} />
    <${Notes} notes=${notes} />
  `;
  if (groupings.length === 0) return null;
  return html`
    <${Card} id="agreement" title="Do groups agree?">
      <p class="quiet">Fits the model in each group alone, and asks whether they differ by more than chance.</p>
      <div class="fields">
        <${Choice} label="Groups" value=${by} choices=${[[null, "Choose a column"], ...groupings]} onChoose=${setBy} />
        <${Choice} label="Coefficient" value=${term} choices=${[[null, "The first slope"], ...terms]} onChoose=${setTerm} />
      </div>
      ${by && html`<${Answered} answer=${answer}>${agreement}<//>`}
    <//>
  `;
}
