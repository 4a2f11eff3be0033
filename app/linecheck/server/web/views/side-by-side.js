// Models in columns: what each is, what can be trusted in it, and how each coefficient moves.

import { Badge, Table, breakable } from "../parts/basics.js";
import { ModelName } from "../parts/model-name.js";
import { figure, humanised, interval, intervalHeading } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";
import { estimateOf } from "./coefficients.js";
import { effectName } from "./effects.js";
import { TrustBadge, nameOfUse } from "./trust.js";

const union = (lists) => [...new Set(lists.flat())];

const coefficientsOf = ({ fit, model }) => [
  ...fit.coefficients,
  ...fit.zero_coefficients.map((row) => ({
    ...row,
    term: `${model.zeros === "hurdle" ? "above zero" : "extra zero"}: ${row.term}`,
  })),
];

const estimate = (row) =>
  html`${estimateOf(row)}<small>${interval(row.recommended.ci_low, row.recommended.ci_high)}</small>`;

/** `sides` are `{heading, attempt, report}`. Each of `moreLines` is `{name, cell(side, position)}`. */
export function SideBySide({ sides, table, options, moreLines = [] }) {
  const reports = sides.map((side) => side.report);
  const differs = (name) => new Set(reports.map((report) => report.checks[name]?.status)).size > 1;

  const trustLine = (use) => ({
    name: nameOfUse(use),
    cell: ({ report }) => html`<${TrustBadge} status=${report.verdict.trust[use]} />`,
  });
  const checkLine = (name) => ({
    name: humanised(name),
    cell: ({ report }) => report.checks[name] && html`<${Badge} status=${report.checks[name].status} />`,
  });
  const termLine = (term) => ({
    name: html`<code>${breakable(term)}</code>`,
    cell: ({ report }) => {
      const coefficient = coefficientsOf(report).find((other) => other.term === term);
      return coefficient && estimate(coefficient);
    },
  });
  // Unlike a coefficient, an effect is in the outcome's own units whatever the model's form.
  const effectsOf = (report) => report.focus?.effects ?? [];
  const effectLine = (name) => ({
    name: html`<b>Effect of ${breakable(name)}</b>`,
    cell: ({ report }) =>
      effectsOf(report)
        .filter((effect) => effectName(effect) === name)
        .map(estimate),
  });
  const lines = [
    { name: "Model", cell: ({ attempt }) => html`<${ModelName} ...${attempt} table=${table} />` },
    { name: "Rows", cell: ({ report }) => figure(report.data.rows_used) },
    ...union(reports.map((report) => Object.keys(report.checks)))
      .filter(differs)
      .map(checkLine),
    ...union(reports.map((report) => Object.keys(report.verdict.trust))).map(trustLine),
    ...moreLines,
    ...union(reports.map((report) => effectsOf(report).map(effectName))).map(effectLine),
    ...union(reports.map((report) => coefficientsOf(report).map(({ term }) => term))).map(termLine),
  ];
  const columns = [
    { heading: html`<span class="unseen">Figure</span>`, cell: (line) => line.name },
    ...sides.map((side, i) => ({ heading: side.heading, cell: (line) => line.cell(side, i) })),
  ];
  return html`
    <div class="side-by-side"><${Table} label="Models side by side" columns=${columns} rows=${lines} /></div>
    <p class="quiet">
      Under each estimate is its recommended ${intervalHeading(options)}. Checks that agree are not listed.
    </p>
  `;
}
