// The result of one model: the verdict first, then what to do about it, then the evidence.

import { html } from "../vendor/htm-preact.js";
import { Change } from "./change.js";
import { Checks } from "./checks.js";
import { Coefficients } from "./coefficients.js";
import { Focus, FocusOffer } from "./focus.js";
import { Lineup } from "./lineup.js";
import { Remedies } from "./remedies.js";
import { Verdict } from "./verdict.js";

export function ResultView(fitted) {
  const { work, report } = fitted;
  const isChanged = work.trail.length > 0 && !work.trail.at(-1).isJump;
  return html`
    <${Verdict} ...${fitted}>${report.focus && html`<${Focus} ...${fitted} />`}<//>
    ${!report.focus && html`<${FocusOffer} ...${fitted} />`}
    ${isChanged && html`<${Change} ...${fitted} />`}
    ${report.verdict.primary_issue && html`<${Remedies} ...${fitted} />`}
    <${Coefficients} ...${fitted} />
    <${Checks} ...${fitted} />
    ${report.verdict.status !== "not_assessed" && html`<${Lineup} ...${fitted} />`}
  `;
}
