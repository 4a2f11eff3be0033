// The models tried so far, side by side.

import { Formula } from "../model/formula.js";
import { isSame } from "../model/settings.js";
import { Notes } from "../parts/advice.js";
import { Answered, Badge, Button, Card } from "../parts/basics.js";
import { Tick } from "../parts/fields.js";
import { figure, pValue } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { showAttempt } from "../state/work.js";
import { html, useState } from "../vendor/htm-preact.js";
import { CopyTable } from "./regression-table.js";
import { SideBySide } from "./side-by-side.js";

// The most that the service compares at once.
const MOST_MODELS = 10;

export function CompareView({ work, attempt, table }) {
  const [hidden, setHidden] = useState([]);
  const offered = work.attempts.filter(({ reading }) => isSame(reading, attempt.reading));
  const attempts = offered.filter(({ number }) => !hidden.includes(number)).slice(-MOST_MODELS);
  const hasFocus = ({ model }) => new Formula(model.formula, table).has(attempt.options.focus);
  // The service counts the models that it was sent, and the page all that were tried.
  const renumbered = (text) =>
    text.replace(/\b(T|t)he (\d+)(?:st|nd|rd|th) model\b/g, (whole, initial, place) =>
      attempts[place - 1] ? `${initial === "T" ? "Model" : "model"} ${attempts[place - 1].number}` : whole,
    );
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
  const comparison = ({ summary, preferred, table: lines, reports, cross_validation: validation, notes }) => {
    const heading = (one, i) => html`
      <${Button} class="link" onClick=${() => showAttempt(work, one)}>Model ${one.number}<//>
      ${i === preferred && html` <${Badge} status="pass">Preferred<//>`}
    `;
    const sides = attempts.map((one, i) => ({ heading: heading(one, i), attempt: one, report: reports[i] }));
    return html`
      <p class="summary">${renumbered(summary)}</p>
      ${validation && html`<p>${renumbered(validation.summary)}</p>`}
      <${SideBySide} sides=${sides} table=${table} options=${attempt.options} moreLines=${fitLines(lines, attempts)} />
      <${Notes} notes=${notes.map((note) => ({ ...note, message: renumbered(note.message) }))} />
    `;
  };
  const problem = answer.problem && { ...answer.problem, detail: renumbered(answer.problem.detail), actions: [] };
  const copyTable = html`<${CopyTable} work=${work} attempt=${attempt} attempts=${attempts} />`;
  return html`
    <${Card} id="comparison" title="The models tried so far" tools=${attempts.length > 1 && copyTable}>
      ${offered.length > 2 && html`<div class="row">${offered.map(tick)}</div>`}
      ${
        attempts.length > 1
          ? html`<${Answered} answer=${{ ...answer, problem }}>${comparison}<//>`
          : html`<p>It takes two to compare. Check another model or apply a remedy, and it will appear here.</p>`
      }
    <//>
  `;
}

/** The lines that only a comparison can give, each where any model has a value for it. */
function fitLines(lines, attempts) {
  const test = ({ recommended, against }) =>
    html`${pValue(recommended.p_value)}<small>against model ${attempts[against].number}</small>`;
  const offered = [
    ["delta_aic", "AIC above the best", figure],
    ["cross_validated_error", "Error on rows held out", figure],
    ["f_test", "Recommended p of the added terms", test],
  ];
  return offered
    .filter(([field]) => lines.some((line) => line[field] !== null))
    .map(([field, name, draw]) => ({ name, cell: (_, i) => lines[i][field] !== null && draw(lines[i][field]) }));
}
