// The verdict, the coefficients and a card for each check.

import { plotFigure } from "./charts.js";
import { CHECK_TITLES, badge, button, card, figure, fill, h, pValue, quiet, table } from "./dom.js";

const TRUST_WORDS = { pass: "Can be used", warn: "With caution", fail: "Do not use", not_assessed: "Unknown" };
const USES = {
  estimates: "Estimates",
  confidence_intervals: "Classical intervals",
  recommended_intervals: "Recommended intervals",
  prediction_intervals: "Prediction intervals",
};
const PLOTS_OPEN = { pass: 3, not_assessed: 3, warn: 6, fail: 6 };

export function showReport(report, chips, actions) {
  fill("#verdict", verdict(report, chips, actions));
  fill("#coefficients", coefficients(report));
  const unplaced = new Map(report.plots.map((plot) => [plot.id, plot]));
  const names = Object.keys(CHECK_TITLES).sort((a, b) => (b === report.verdict.primary_issue) - (a === report.verdict.primary_issue));
  fill("#checks", names.map((name) => checkCard(name, report.checks[name], takePlots(report.checks[name], unplaced))));
}

export function clearReport() {
  for (const part of ["#verdict", "#change-made", "#remedies", "#coefficients", "#checks", "#lineup"]) fill(part);
}

/** A plot that shows two checks is drawn once, under the first. */
function takePlots(check, unplaced) {
  const plots = check.plots.map((id) => unplaced.get(id)).filter(Boolean);
  for (const plot of plots) unplaced.delete(plot.id);
  return plots;
}

function headline({ status, primary_issue }) {
  const issue = CHECK_TITLES[primary_issue]?.toLowerCase();
  return { pass: "No problem that matters", warn: `Take a look at ${issue}`, fail: `A problem with ${issue}`, not_assessed: "Cannot be checked" }[status];
}

function verdict({ verdict, fit, data, checks, notes }, chips, actions) {
  const rows = `${fit.n.toLocaleString("en")}${fit.n < data.rows_received ? ` of ${data.rows_received.toLocaleString("en")}` : ""} rows`;
  const mark = (check) => (check.explained_by ? h("span", { className: "badge not_assessed" }, "Symptom") : badge(check.status));
  const goTo = (name) => button([CHECK_TITLES[name], " ", mark(checks[name])], () => document.getElementById(name).focus(), "chip");
  return h(
    "section",
    { className: `card verdict ${verdict.status}` },
    h("div", { className: "row" }, h("h2", null, headline(verdict)), h("div", { className: "row" }, actions)),
    quiet(h("code", null, fit.formula), ` · ${rows} · R² ${figure(fit.r_squared, 3)} · residual SD ${figure(fit.sigma, 3)}`),
    h("p", { className: "summary" }, verdict.summary),
    h("div", { className: "trust" }, Object.entries(USES).map(([use, name]) => h("div", { className: verdict.trust[use] }, name, h("b", null, TRUST_WORDS[verdict.trust[use]])))),
    h("nav", { className: "row start", "aria-label": "Checks" }, Object.keys(CHECK_TITLES).map(goTo)),
    chips.length > 0 && h("div", { className: "row start", id: "chips" }, chips),
    notes.filter((note) => note.code !== "plots_left_out").map((note) => quiet(note.message)),
  );
}

function coefficients({ fit }) {
  const three = (tag, cells, className = "") => cells.map((cell) => h(tag, { className }, cell));
  const inference = (c) => [figure(c.std_error), pValue(c.p_value), c.ci_low === null ? "–" : `${figure(c.ci_low)} to ${figure(c.ci_high)}`];
  const headings = ["Std. error", "p", "95% interval"];
  const head = [
    h("tr", null, h("td", { colSpan: 2 }), h("th", { colSpan: 3 }, "Classical"), h("th", { colSpan: 3, className: "recommended" }, "Recommended")),
    h("tr", null, h("th", null, "Term"), h("th", null, "Estimate"), three("th", headings), three("th", headings, "recommended")),
  ];
  const row = (c) =>
    h(
      "tr",
      null,
      h("td", null, c.term, " ", c.recommended.conclusion_changes && h("span", { className: "badge warn" }, "conclusion changes")),
      h("td", null, c.aliased ? "aliased" : figure(c.estimate)),
      three("td", inference(c)),
      three("td", inference(c.recommended), "recommended"),
    );
  return card(h("h2", null, "Coefficients"), table(head, fit.coefficients.map(row)), quiet(fit.standard_errors.reason));
}

function checkCard(name, check, plots) {
  const grid = (some) => h("div", { className: "plots" }, some.map((plot) => plotFigure(plot)));
  const list = (lines) => lines.length > 0 && h("ul", null, lines.map((line) => h("li", null, line)));
  const fold = (title, content) => h("details", null, h("summary", null, title), content);
  const more = plots.slice(PLOTS_OPEN[check.status]);
  return h(
    "section",
    { className: "card", id: name, tabIndex: -1 },
    h("div", { className: "row start" }, h("h2", null, CHECK_TITLES[name]), badge(check.status), check.explained_by && h("span", { className: "quiet" }, `a symptom: see ${CHECK_TITLES[check.explained_by].toLowerCase()}`)),
    h("p", null, check.summary),
    list(check.advice),
    grid(plots.slice(0, PLOTS_OPEN[check.status])),
    more.length > 0 && fold(`${more.length} more plot${more.length > 1 ? "s" : ""}`, grid(more)),
    check.questions.length > 0 && fold("Questions that no test can answer", list(check.questions)),
    check.tests.length > 0 && fold("Tests", tests(check.tests)),
  );
}

function tests(found) {
  const row = (tag, cells) => h("tr", null, cells.map((cell) => h(tag, null, cell)));
  const cells = (test) => [[test.method, test.variable, test.level].filter(Boolean).join(" · "), figure(test.statistic), test.df.map((df) => figure(df)).join("; "), pValue(test.p_value), test.decisive ? "yes" : "no"];
  return table(row("th", ["Test", "Statistic", "df", "p", "Decides"]), found.map((test) => row("td", cells(test))));
}
