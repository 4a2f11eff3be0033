// The result of one model: the verdict first, then what to do about it, then the evidence.

import { Notes, reveal } from "../parts/advice.js";
import { Badge, Button } from "../parts/basics.js";
import { count, figure, humanised } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";
import { Change } from "./change.js";
import { Checks } from "./checks.js";
import { Coefficients } from "./coefficients.js";
import { Focus, FocusOffer } from "./focus.js";
import { Lineup } from "./lineup.js";
import { Remedies } from "./remedies.js";
import { RowsLeftOut } from "./rows.js";
import { Trust, headline } from "./trust.js";

const SYMPTOM = { status: "not_assessed", children: "Symptom" };

export function ResultView(fitted) {
  const { work, report } = fitted;
  const isChanged = work.trail.length > 0 && !work.trail.at(-1).isJump;
  return html`
    ${report.focus && html`<${Focus} ...${fitted} />`}
    <${Verdict} ...${fitted} />
    ${!report.focus && html`<${FocusOffer} ...${fitted} />`}
    ${isChanged && html`<${Change} ...${fitted} />`}
    ${report.verdict.primary_issue && html`<${Remedies} ...${fitted} />`}
    <${Coefficients} ...${fitted} />
    <${Checks} ...${fitted} />
    ${report.verdict.status !== "not_assessed" && html`<${Lineup} ...${fitted} />`}
  `;
}

function Verdict({ report: { verdict, focus, data, checks, notes }, table }) {
  const link = ([name, check]) => html`
    <${Button} class="chip" onClick=${() => reveal(document.getElementById(`check-${name}`), "start")}>
      ${humanised(name)}
      <${Badge} ...${check.explained_by ? SYMPTOM : { status: check.status }} />
    <//>
  `;
  // The reading's own notes are beside the table's name.
  const remarks = notes.filter((note) => note.code !== "plots_left_out" && !table.file.notes.includes(note.message));
  // The summary opens with the focus's words, which stand just above.
  const summary = verdict.summary.replace(focus?.summary ?? "", "");
  const leftOut = html`
    <div id="left-out" class="quiet">
      <p>Fitted to ${figure(data.rows_used)} of ${count(data.rows_received, "row")}. Left out:</p>
      <${RowsLeftOut} dropped=${data.dropped} />
    </div>
  `;
  return html`
    <section id="verdict" class="card ${verdict.status}">
      <h2>${headline(verdict)}</h2>
      <p class="summary">${summary}</p>
      <${Trust} trust=${verdict.trust} />
      <nav class="row" aria-label="Checks">${Object.entries(checks).map(link)}</nav>
      ${data.dropped.length > 0 && leftOut}
      <${Notes} notes=${remarks} />
    </section>
  `;
}
