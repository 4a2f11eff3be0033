// The models tried so far, side by side.

import { Formula } from "../model/formula.js";
import { isSame } from "../model/settings.js";
import { Notes } from "../parts/advice.js";
import { Answered, Button, Card } from "../parts/basics.js";
import { Tick } from "../parts/fields.js";
import { figure, pValue } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { showAttempt } from "../state/work.js";
import { html, useState } from "../vendor/htm-preact.js";
import { SideBySide } from "./side-by-side.js";

// The most that the service compares at once.
const MOST_MODELS = 10;

export function CompareView({ work, attempt, table, formula }) {
  const [hidden, setHidden] = useState([]);
  const offered = work.attempts.filter(({ reading }) => isSame(reading, attempt.reading));
  const attempts = offered.filter(({ number }) => !hidden.includes(number)).slice(-MOST_MODELS);
  const hasFocus = ({ model }) =>
    new Formula(model.formula, formula.columns).predictors.includes(attempt.options.focus);
  const answer = useAnswer(
    attempts.length > 1 && questions.comparison(work, attempt, attempts, attempts.every(hasFocus)),
  );

  const tick = ({ number }) => html`
    <${Tick}
      isTicked=${attempts.some((compared) => compared.number === number)}
      onTick=${(isTicked) => setHidden(isTicked ? hidden.filter((other) => other !== number) : [...hidden, number])}
    >
      Model ${number}
    <//>
  `;
  const comparison = ({ summary, table: lines, reports, cross_validation: validation, notes }) => {
    const heading = (one) =>
      html`<${Button} class="link" onClick=${() => showAttempt(work, one)}>Model ${one.number}<//>`;
    const sides = attempts.map((one, i) => ({ heading: heading(one), attempt: one, report: reports[i] }));
    return html`
      <p class="summary">${summary}</p>
      ${validation && html`<p>${validation.summary}</p>`}
      <${SideBySide} sides=${sides} table=${table} moreLines=${fitLines(lines, attempts)} />
      <${Notes} notes=${notes} />
    `;
  };
  return html`
    <${Card} id="comparison" title="The models tried so far">
      ${offered.length > 2 && html`<div class="row">${offered.map(tick)}</div>`}
      ${
        attempts.length > 1
          ? html`<${Answered} answer=${answer}>${comparison}<//>`
          : html`<p>It takes two to compare. Check another model or apply a remedy, and it will appear here.</p>`
      }
    <//>
  `;
}

/** The lines that only a comparison can give, each where any model has a value for it. */
function fitLines(lines, attempts) {
  const test = ({ p_value, against }) =>
    html`${pValue(p_value)}<small>against model ${attempts[against].number}</small>`;
  const offered = [
    ["delta_aic", "AIC above the best", figure],
    ["cross_validated_error", "Error on rows held out", figure],
    ["f_test", "p of the added terms", test],
  ];
  return offered
    .filter(([field]) => lines.some((line) => line[field] !== null))
    .map(([field, name, draw]) => ({ name, cell: (_, i) => lines[i][field] !== null && draw(lines[i][field]) }));
}
