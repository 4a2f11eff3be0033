// The one verdict. With a focus it is that effect's, and what else the model is good for comes after.

import { Notes, reveal } from "../parts/advice.js";
import { Badge, Button } from "../parts/basics.js";
import { count, figure, humanised } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";
import { RowsLeftOut } from "./rows.js";
import { Trust, headline } from "./trust.js";

const SYMPTOM = { status: "not_assessed", children: "Symptom" };

/** `children` are the focus's evidence. */
export function Verdict({ report, table, children }) {
  const { verdict, focus, data, checks, notes } = report;
  const link = ([name, check]) => html`
    <${Button} class="chip" onClick=${() => reveal(document.getElementById(`check-${name}`), "start")}>
      ${humanised(name)}
      <${Badge} ...${check.explained_by ? SYMPTOM : { status: check.status }} />
    <//>
  `;
  // The reading's own notes are beside the table's name.
  const remarks = notes.filter((note) => note.code !== "plots_left_out" && !table.file.notes.includes(note.message));
  const leftOut = html`
    <div id="left-out" class="quiet">
      <p>Used ${figure(data.rows_used)} of ${count(data.rows_received, "row")}. Left out:</p>
      <${RowsLeftOut} dropped=${data.dropped} />
    </div>
  `;
  return html`
    <section id="verdict" class="card ${verdict.headline ?? verdict.status}">
      <h2>${headline(report)}</h2>
      <p class="summary">${verdict.summary}</p>
      ${children}
      ${focus && html`<h3 class="other-uses">Other uses of this model</h3>`}
      ${verdict.trust && html`<${Trust} trust=${verdict.trust} />`}
      <nav class="row" aria-label="Checks">${Object.entries(checks).map(link)}</nav>
      ${data.dropped.length > 0 && leftOut}
      <${Notes} notes=${remarks} />
    </section>
  `;
}
