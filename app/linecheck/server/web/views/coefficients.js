// The fitted model's numbers. The recommended figures come first, so that they are the ones that a phone shows.

import { Badge, Card, Fold, Table, breakable } from "../parts/basics.js";
import { figure, humanised, interval, intervalHeading, pValue } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";
import { CopyTable } from "./regression-table.js";

const FEWEST_RATIO_DIGITS = 4;
const MOST_RATIO_DIGITS = 12;
// Any other number in the fit is shown too, under its own name.
const STATISTICS = {
  n: "Rows",
  rank: "Coefficients",
  df_residual: "Residual df",
  sigma: "Residual SD",
  r_squared: "R²",
  marginal_r_squared: "R² without the groups",
  conditional_r_squared: "R² with the groups",
  adj_r_squared: "Adjusted R²",
  within_r_squared: "Within R²",
  log_likelihood: "Log-likelihood",
  aic: "AIC",
  bic: "BIC",
};

/** The columns for anything that has classical inference with recommended inference beside it. */
export function inferenceColumns(options) {
  const columns = (from, className) => [
    {
      heading: intervalHeading(options),
      cell: (row) => interval(from(row).ci_low, from(row).ci_high),
      class: `${className} interval`,
    },
    { heading: "p", cell: (row) => pValue(from(row).p_value), class: className },
    { heading: "Std. error", cell: (row) => figure(from(row).std_error), class: className },
  ];
  return [...columns((row) => row.recommended, "recommended"), ...columns((row) => row, "classical")];
}

/** The row above `inferenceColumns`, after this many other columns. */
export const inferenceHeadings = (columnsBefore) => html`
  <tr>
    <td colspan=${columnsBefore} />
    <th colspan="3" scope="colgroup" class="recommended">Recommended</th>
    <th colspan="3" scope="colgroup">Classical</th>
  </tr>
`;

export const estimateOf = ({ aliased, separated, estimate }) =>
  (aliased && "aliased") || (separated && "not finite") || figure(estimate);

export function Coefficients({ work, report: { fit, model }, attempt, isStale }) {
  const { options } = attempt;
  const term = ({ term, recommended }) =>
    html`${breakable(term)} ${recommended.conclusion_changes && html`<${Badge} status="warn">conclusion changes<//>`}`;
  const columns = [
    { heading: "Term", cell: term },
    { heading: "Estimate", cell: estimateOf },
    ...inferenceColumns(options),
  ];
  const copyTable = html`<${CopyTable} work=${work} attempt=${attempt} attempts=${[attempt]} isStale=${isStale} />`;
  return html`
    <${Card} id="coefficients" title="Coefficients" tools=${copyTable}>
      ${model.zeros && html`<h3>${model.zeros === "hurdle" ? "How much, if any" : "The counts"}</h3>`}
      <${Table} label="Coefficients" columns=${columns} rows=${fit.coefficients} above=${inferenceHeadings(2)} />
      <p class="quiet">${fit.standard_errors.reason}</p>
      ${fit.coefficients.some(({ ratio }) => ratio) && html`<${Ratios} fit=${fit} options=${options} />`}
      ${fit.zero_coefficients.length > 0 && html`<${ZeroPart} fit=${fit} model=${model} columns=${columns} />`}
      ${fit.random_effects.length > 0 && html`<${RandomEffects} effects=${fit.random_effects} options=${options} />`}
      ${(fit.residual_sds.length > 0 || fit.autocorrelation) && html`<${Errors} ...${{ fit, model, options }} />`}
      <${Statistics} fit=${fit} model=${model} />
      ${fit.terms.length > 0 && html`<${TermTests} terms=${fit.terms} />`}
    <//>
  `;
}

function Statistics({ fit, model }) {
  const statistic = ([name, value]) =>
    html`<div><dt>${STATISTICS[name] ?? humanised(name)}</dt><dd>${figure(value)}</dd></div>`;
  // R's sigma grows with the scale of survey weights, so there it is no SD of anything.
  const shown = model.weight_type === "sampling" ? { ...fit, sigma: null } : fit;
  const numbers = Object.entries(shown).filter(([, value]) => typeof value === "number");
  const levels = fit.absorbed.map(
    ({ name, levels }) => html`<div><dt>Levels of ${name}</dt><dd>${figure(levels)}</dd></div>`,
  );
  return html`<dl class="statistics">${numbers.map(statistic)}${levels}</dl>`;
}

/** A ratio for one small unit is close to 1, and only its further digits say anything. */
function digitsFor({ estimate, ci_low, ci_high }) {
  const reach = Math.max(...[estimate, ci_low, ci_high].map((value) => Math.abs((value ?? 1) - 1)));
  return Math.min(Math.max(2 - Math.floor(Math.log10(reach || 1)), FEWEST_RATIO_DIGITS), MOST_RATIO_DIGITS);
}

function Ratios({ fit, options }) {
  const columns = [
    { heading: "Term", cell: (row) => row.term },
    { heading: humanised(fit.ratio_name), cell: ({ ratio }) => figure(ratio.estimate, digitsFor(ratio)) },
    {
      heading: intervalHeading(options),
      cell: ({ ratio }) => interval(ratio.ci_low, ratio.ci_high, digitsFor(ratio)),
      class: "recommended interval",
    },
  ];
  return html`
    <h3>The same as factors, where 1 is no effect</h3>
    <${Table} label=${fit.ratio_name} columns=${columns} rows=${fit.coefficients.filter(({ ratio }) => ratio)} />
  `;
}

function ZeroPart({ fit, model, columns }) {
  const ratio = { heading: "Odds ratio", cell: (row) => row.ratio && figure(row.ratio.estimate, digitsFor(row.ratio)) };
  return html`
    <h3>The log odds of ${model.zeros === "hurdle" ? "being above zero" : "an extra zero"}</h3>
    <${Table}
      label="The zero part"
      columns=${[...columns, ratio]}
      rows=${fit.zero_coefficients}
      above=${inferenceHeadings(2)}
    />
  `;
}

const boundsColumn = (options) => ({
  heading: intervalHeading(options),
  cell: (row) => interval(row.ci_low, row.ci_high),
  class: "interval",
});

function Errors({ fit: { residual_sds: sds, autocorrelation }, model, options }) {
  const rows = sds.map((row) => ({ ...row, name: `SD where ${model.variance_by} is ${row.level}`, estimate: row.sd }));
  if (autocorrelation) rows.push({ ...autocorrelation, name: `Correlation at a step of ${autocorrelation.step}` });
  const columns = [
    { heading: "Figure", cell: (row) => row.name },
    { heading: "Estimate", cell: (row) => figure(row.estimate) },
    boundsColumn(options),
  ];
  return html`<h3>The errors</h3><${Table} label="The errors" columns=${columns} rows=${rows} />`;
}

function RandomEffects({ effects, options }) {
  const columns = [
    { heading: "Varies by", cell: (row) => `${row.group} (${figure(row.levels)})` },
    { heading: "Term", cell: (row) => row.term },
    { heading: "SD", cell: (row) => figure(row.sd) },
    effects.some((row) => row.ci_low !== null) && boundsColumn(options),
    effects.some((row) => row.correlations.length > 0) && {
      heading: "Correlation",
      cell: (row) =>
        row.correlations.map(({ term, correlation }) => `${figure(correlation, 2)} with ${term}`).join("; "),
    },
  ];
  return html`<h3>Random effects</h3><${Table} label="Random effects" columns=${columns} rows=${effects} />`;
}

function TermTests({ terms }) {
  const columns = (from, className) => [
    { heading: "p", cell: (row) => pValue(from(row).p_value), class: className },
    { heading: "Statistic", cell: (row) => figure(from(row).statistic), class: className },
    {
      heading: "df",
      cell: (row) =>
        from(row)
          .df.map((df) => figure(df))
          .join("; "),
      class: className,
    },
  ];
  const all = [
    { heading: "Term", cell: (row) => row.term },
    ...columns((row) => row.recommended, "recommended"),
    ...columns((row) => row, "classical"),
  ];
  return html`
    <${Fold} title="A test of each whole term">
      <${Table} label="Tests of terms" columns=${all} rows=${terms} above=${inferenceHeadings(1)} />
    <//>
  `;
}
