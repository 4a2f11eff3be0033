// The effect that the user cares about: what it is, and what becomes of it under each stress.

import { isSame, tidyModel } from "../model/settings.js";
import { Badge, Bullets, Button, Card, Fold, Table, breakable } from "../parts/basics.js";
import { Figures } from "../parts/chart.js";
import { capitalised, interval, intervalHeading } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { check } from "../state/work.js";
import { html } from "../vendor/htm-preact.js";
import { estimateOf } from "./coefficients.js";
import { effectName } from "./effects.js";

const STANDING = { pass: "Holds", warn: "Moves", fail: "Moves far", not_assessed: "Unknown" };
const MOST_OFFERED = 12;
const MOST_EFFECTS = 6;

export const isOfFocus = (plot) => plot.kind === "effect_by_stress";

export function Focus({ work, attempt, report: { focus, plots } }) {
  // The effect's shape is drawn from the model whose figure is to be reported, where there is one.
  const reported = focus.repaired ? focus.repaired_model : attempt.model;
  const asked = reported && {
    ...attempt,
    model: tidyModel(reported),
    options: { ...attempt.options, focus: undefined },
  };
  const drawn = useAnswer(asked && questions.effects(work, asked, { variables: [focus.variable] })).value?.plots ?? [];
  const shape = drawn.map((plot) => (focus.repaired ? { ...plot, title: `${plot.title}, repaired` } : plot));
  const lines = linesOf(focus);

  const name = ({ change, isReported }) =>
    isReported ? html`<b>${breakable(capitalised(change))}</b>` : capitalised(change);
  const standing = ({ status, isReported }) =>
    isReported ? html`<b>To report</b>` : status && html`<${Badge} status=${status}>${STANDING[status]}<//>`;
  const estimates = (given, _, all) => ({
    heading: html`${all.length > 1 ? effectName(given) : "Effect"}<small>${intervalHeading(attempt.options)}</small>`,
    cell: ({ effects }) => {
      const effect = effects?.find((other) => effectName(other) === effectName(given));
      const { ci_low, ci_high } = effect?.recommended ?? {};
      return effect && html`${estimateOf(effect)}<small>${interval(ci_low, ci_high)}</small>`;
    },
  });
  const use = ({ model, change }) => {
    const fit = () => check(work, { ...attempt, model: tidyModel(model) }, "");
    return model && html`<${Button} class="link" aria-label="Fit the model ${change}" onClick=${fit}>Fit this<//>`;
  };
  const columns = [
    { heading: "The model", cell: name },
    ...focus.effects.slice(0, MOST_EFFECTS).map(estimates),
    {
      heading: html`<span class="unseen">Standing</span>`,
      cell: (line) => html`<div>${standing(line)}</div>${use(line)}`,
    },
  ];
  const asides = [
    focus.effects.length > MOST_EFFECTS && `These are ${MOST_EFFECTS} of ${focus.effects.length} comparisons.`,
    focus.fragility?.summary,
  ];
  const details = html`
    <${Fold} title="What each change showed"><${Bullets} lines=${focus.stresses.map(({ summary }) => summary)} /><//>
  `;
  return html`
    <div id="focus">
      <${Table} label="The effect under each stress" columns=${columns} rows=${lines} />
      <p class="quiet">${asides.filter(Boolean).join(" ")}</p>
      ${focus.stresses.length > 0 && details}
      <${Figures} plots=${[...plots.filter(isOfFocus), ...shape]} />
    </div>
  `;
}

/** The model as given and each stress. The repaired figure gets a line of its own unless it is one of theirs. */
function linesOf({ effects, stresses, repaired, repaired_model: model }) {
  const estimatesIn = (found) => found?.map(({ estimate, recommended }) => [estimate, recommended.ci_low]);
  const repair = repaired && stresses.find((stress) => isSame(estimatesIn(stress.effects), estimatesIn(repaired)));
  return [
    { change: "as given", effects, isReported: !repaired },
    ...stresses.map((stress) => ({ ...stress, isReported: stress === repair })),
    repaired && !repair && { change: "repaired", effects: repaired, model, isReported: true },
  ].filter(Boolean);
}

export function FocusOffer({ formula, refit }) {
  const offered = [...formula.predictors, ...formula.interactingPairs];
  if (offered.length === 0) return null;
  const choice = (focus) => html`<${Button} class="chip" onClick=${() => refit({ options: { focus } })}>${focus}<//>`;
  return html`
    <${Card} id="focus" title="Which effect do you care about?">
      <p class="quiet">Choose one to get its size in a sentence, and to learn whether any problem changes it.</p>
      <div class="row">${offered.slice(0, MOST_OFFERED).map(choice)}</div>
    <//>
  `;
}
