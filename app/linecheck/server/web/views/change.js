// A model beside the one that it came from.

import { Formula } from "../model/formula.js";
import { isSame, tidy } from "../model/settings.js";
import { Answered, Card, Fold } from "../parts/basics.js";
import { Figure } from "../parts/chart.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { attemptNumbered } from "../state/work.js";
import { html } from "../vendor/htm-preact.js";
import { SideBySide } from "./side-by-side.js";

export function Change({ work, attempt, report, table }) {
  const { from, interpretation } = work.trail.at(-1);
  const parent = askedAlike(attemptNumbered(work, from), attempt.options, table);
  // A row's position means the same on both sides only if the file was read in the same way.
  const isComparable = isSame(parent.reading, attempt.reading);
  const answer = useAnswer(isComparable && questions.diagnosis(work, parent));
  if (!isComparable) return null;

  const comparison = (before) => {
    const sides = [
      { heading: `Before: model ${parent.number}`, attempt: parent, report: before },
      { heading: `After: model ${attempt.number}`, attempt, report },
    ];
    const plots = tellingPlots(before, report);
    return html`
      <${SideBySide} sides=${sides} table=${table} options=${attempt.options} />
      <div class="plots">${plots.map((plot, i) => html`<${Figure} plot=${plot} caption=${sides[i].heading} />`)}</div>
    `;
  };
  const content = html`<${Answered} answer=${answer}>${comparison}<//>`;
  // After a remedy or a row left out, the change is the news. After an edit of the form, the new result is.
  const isNews = interpretation !== null || parent.model.formula === attempt.model.formula;
  return html`
    <${Card} id="change" title="Before and after">
      ${interpretation && html`<p>${interpretation}</p>`}
      ${isNews ? content : html`<${Fold} title="What changed from model ${parent.number}">${content}<//>`}
    <//>
  `;
}

/** An earlier model with these options, so that both sides have intervals of one level and the same focus. */
function askedAlike(attempt, options, table) {
  const focus = new Formula(attempt.model.formula, table).has(options.focus) && options.focus;
  // A column that a remedy has put in the model was a candidate only before.
  return { ...attempt, options: tidy({ ...options, focus, candidates: attempt.options.candidates }) };
}

/** The plot that best showed the old problem, from each report; none if they have no plot in common. */
function tellingPlots(before, after) {
  const plotOf = (report, id) => report.plots.find((plot) => plot.id === id);
  const wanted = [...(before.checks[before.verdict.primary_issue]?.plots ?? []), ...before.plots.map(({ id }) => id)];
  const id = wanted.find((candidate) => plotOf(before, candidate) && plotOf(after, candidate));
  return id ? [plotOf(before, id), plotOf(after, id)] : [];
}
