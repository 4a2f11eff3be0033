// A card for each check in the answer, whichever those are, with the one to repair first at the top.

import { Actions } from "../parts/advice.js";
import { Badge, Bullets, Card, Fold, Table } from "../parts/basics.js";
import { Figures } from "../parts/chart.js";
import { count, figure, humanised, pValue } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";
import { isOfFocus } from "./focus.js";

const PLOTS_IN_VIEW = { pass: 3, not_assessed: 3, warn: 6, fail: 6 };

export function Checks({ report }) {
  const isFirst = ([name]) => name === report.verdict.primary_issue;
  const checks = Object.entries(report.checks).toSorted((one, other) => isFirst(other) - isFirst(one));
  // A plot that shows two checks is drawn once, under the first.
  const ownerOf = (plot) => checks.find(([, check]) => check.plots.includes(plot.id))?.[1];
  const plotsOf = (check) =>
    check.plots
      .map((id) => report.plots.find((plot) => plot.id === id))
      .filter((plot) => plot && ownerOf(plot) === check);
  const others = report.plots.filter((plot) => !ownerOf(plot) && !isOfFocus(plot));
  return html`
    ${checks.map(([name, check]) => html`<${Check} name=${name} check=${check} plots=${plotsOf(check)} />`)}
    ${others.length > 0 && html`<${Card} title="Other plots"><${Figures} plots=${others} /><//>`}
  `;
}

function Check({ name, check, plots }) {
  const morePlots = plots.slice(PLOTS_IN_VIEW[check.status]);
  const foldedPlots = html`
    <${Fold} title=${count(morePlots.length, "more plot")}><${Figures} plots=${morePlots} /><//>
  `;
  const title = html`${humanised(name)} <${Badge} status=${check.status} />`;
  const cause =
    check.explained_by &&
    html`<span class="quiet">A symptom: see ${humanised(check.explained_by).toLowerCase()}</span>`;
  return html`
    <${Card} id="check-${name}" tabindex="-1" title=${title} tools=${cause}>
      <p>${check.summary}</p>
      ${check.segments?.length > 0 && html`<${Segments} segments=${check.segments} />`}
      <${Bullets} lines=${check.advice} />
      <${Actions} actions=${check.actions} />
      ${plots.length > 0 && check.about_plots && html`<p class="quiet">${check.about_plots}</p>`}
      <${Figures} plots=${plots.slice(0, PLOTS_IN_VIEW[check.status])} />
      ${morePlots.length > 0 && foldedPlots}
      ${
        check.questions.length > 0 &&
        html`<${Fold} title="Questions that no test can answer"><${Bullets} lines=${check.questions} /><//>`
      }
      ${check.tests.length + check.skipped.length > 0 && html`<${Tests} ...${check} />`}
    <//>
  `;
}

function Segments({ segments }) {
  const columns = [
    { heading: "Where", cell: (segment) => segment.where },
    { heading: "Rows", cell: (segment) => figure(segment.n) },
    { heading: "Observed", cell: (segment) => figure(segment.observed) },
    { heading: "Expected", cell: (segment) => figure(segment.expected) },
  ];
  return html`<div class="compact"><${Table} label="Where it fails" columns=${columns} rows=${segments} /></div>`;
}

function Tests({ tests, skipped }) {
  const columns = [
    { heading: "Test", cell: (test) => [test.method, test.variable, test.level].filter(Boolean).join(" · ") },
    { heading: "Statistic", cell: (test) => figure(test.statistic) },
    { heading: "df", cell: (test) => test.df.map((df) => figure(df)).join("; ") },
    { heading: "p", cell: (test) => pValue(test.p_value) },
    { heading: "Decides", cell: (test) => (test.decisive ? "yes" : "no") },
  ];
  return html`
    <${Fold} title="Tests">
      ${tests.length > 0 && html`<${Table} label="Tests" columns=${columns} rows=${tests} />`}
      ${skipped.map(({ name, reason }) => html`<p class="quiet">${humanised(name)} was not run. ${reason}</p>`)}
    <//>
  `;
}
