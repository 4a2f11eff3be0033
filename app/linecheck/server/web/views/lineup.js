// Can you tell the real residuals from simulated ones?

import { Notes } from "../parts/advice.js";
import { Answered, Button, Card } from "../parts/basics.js";
import { Chart } from "../parts/chart.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { html, useState } from "../vendor/htm-preact.js";

const KINDS = { residuals_vs_fitted: "Residual lineup", qq: "Q-Q lineup" };
const PANEL_HEIGHT = 110;

export function Lineup({ work, attempt }) {
  const [deal, setDeal] = useState(null);
  const answer = useAnswer(deal && questions.lineup(work, attempt, deal));
  // The same seed would hide the real plot in the same place.
  const dealAgain = (kind) => setDeal({ kind, seed: crypto.getRandomValues(new Uint32Array(1))[0] });
  const buttons = Object.entries(KINDS).map(
    ([kind, text]) => html`<${Button} onClick=${() => dealAgain(kind)}>${text}<//>`,
  );
  const panels = (lineup) => html`<${Panels} key=${deal.seed} ...${lineup} />`;
  return html`
    <${Card} id="lineup" title="Test your eye" tools=${html`<div class="row">${buttons}</div>`}>
      <p class="quiet">Is the pattern you see real, or would chance draw one like it? Find it among decoys.</p>
      ${deal && html`<${Answered} answer=${answer}>${panels}<//>`}
    <//>
  `;
}

function Panels({ instructions, panels, real_index: real, notes }) {
  const [picked, pick] = useState(null);
  const hasPicked = picked !== null;
  const panel = ({ title, vega_lite: spec }, i) => {
    const withoutAxes = { encoding: { x: { ...spec.encoding.x, axis: null }, y: { ...spec.encoding.y, axis: null } } };
    const mark = hasPicked && (i === real ? "real" : i === picked && "picked");
    return html`
      <${Button} class=${mark || ""} onClick=${() => pick(picked ?? i)}>
        ${title}<${Chart} spec=${spec} height=${PANEL_HEIGHT} changes=${withoutAxes} />
      <//>
    `;
  };
  const outcome =
    picked === real
      ? "You found the real one, so it does not look like chance."
      : `The real one is ${real + 1}. To your eye it passes for chance.`;
  return html`
    <p>${instructions}</p>
    <${Notes} notes=${notes} />
    <div class="panels">${panels.map(panel)}</div>
    <div class="outcome" role="status">${hasPicked && html`<p class="notice not_assessed"><b>${outcome}</b></p>`}</div>
  `;
}
