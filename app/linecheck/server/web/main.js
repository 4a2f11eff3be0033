// Holds the data and the current fit, and joins the parts of the page.

import { action, call, cancel, cancelAll } from "./api.js";
import { linkRows } from "./charts.js";
import { $, button, figure } from "./dom.js";
import { choose, readModel, readOptions, setUpForm, showColumnsUsed, writeModel } from "./form.js";
import { offerLineup } from "./lineup.js";
import { showPairs } from "./pairs.js";
import { showChange, showRemedies } from "./remedies.js";
import { clearReport, showReport } from "./report.js";
import { shareButtons } from "./share.js";
import { setUpSources } from "./source.js";

const MOST_ROW_CHIPS = 12, MOST_TOOLTIP_VALUES = 6;
// What a remedy can set that the form has no field for, and how to name it.
const SETTINGS = {
  standard_errors: (value) => `Standard errors: ${value}`,
  one_per: (value) => `One row for each ${value}`,
  every_nth: (value) => `One row in ${value}`,
};

let source, current;

async function onLoad(loaded) {
  cancelAll();
  [source, current] = [loaded, null];
  clearReport();
  setUpForm(source.table);
  drawPairs([]);
  if (!source.example) return $("#response").focus();
  writeModel(source.example.request.model);
  $("#candidates").checked = Boolean(source.example.request.options?.candidates);
  await check(readModel());
}

function drawPairs(first) {
  showPairs(source.table, first, (response, predictor) => {
    choose(response, [predictor]);
    $("#model").requestSubmit();
  });
}

/** With `change`, the fit being replaced is shown beside the new one. */
const check = action(async (model, change) => {
  const request = { data: source.table.data, model, options: readOptions() };
  const options = { ...request.options, plot_format: "vega_lite", observations: "none", max_points: 1000 };
  cancel("Trying remedies");
  $("#results").classList.add("stale");
  const report = await call("Checking", "v1/diagnose", { ...request, options }).finally(() => $("#results").classList.remove("stale"));
  if (!report) return;
  const before = current;
  current = { model, report };
  writeModel(model);
  showColumnsUsed(report, model);
  clearReport();
  linkRows({ describe, leaveOut: (row) => check({ ...model, exclude_rows: [...new Set([...(model.exclude_rows ?? []), row])] }, {}) });
  showReport(report, chips(model), shareButtons(source, request));
  if (change) showChange(before.report, report, change.interpretation, () => check(before.model));
  if (report.verdict.status !== "not_assessed") offerLineup(request);
  drawPairs(Object.keys(report.data.types));
  $("#verdict").focus({ preventScroll: true });
  $("#verdict").scrollIntoView();
  const found = report.verdict.primary_issue && (await call("Trying remedies", "v1/remedies", request));
  if (found) showRemedies(found, (remedy) => check(remedy.model, remedy));
});

function rowName(row) {
  const label = $("#label").value && source.table.data[$("#label").value][row];
  return label ? `${label} (index ${row})` : `Index ${row}`;
}

function describe(row) {
  const text = (cell) => (typeof cell === "number" ? figure(cell, 7) : String(cell));
  const names = Object.keys(current.report.data.types).slice(0, MOST_TOOLTIP_VALUES);
  return [rowName(row), ...names.map((name) => `${name}: ${text(source.table.data[name][row])}`)];
}

function chips(model) {
  const chip = (text, changes) => Object.assign(button(`${text} ✕`, () => check({ ...model, ...changes }), "chip"), { title: "Undo this" });
  const rows = model.exclude_rows ?? [];
  const rowChips = rows.map((row) => chip(`Left out: ${rowName(row)}`, { exclude_rows: rows.filter((other) => other !== row) }));
  return [
    ...(rows.length > MOST_ROW_CHIPS ? [chip(`Left out: ${rows.length} rows`, { exclude_rows: [] })] : rowChips),
    ...Object.keys(SETTINGS).filter((key) => model[key] && model[key] !== "auto").map((key) => chip(SETTINGS[key](model[key]), { [key]: undefined })),
  ];
}

$("#model").onsubmit = (event) => {
  event.preventDefault();
  const model = readModel();
  // Standard errors chosen for one design must not outlive it.
  const isSameDesign = ["cluster_by", "order_by", "rows_in_time_order"].every((key) => model[key] === current?.model[key]);
  check({ ...current?.model, ...(isSameDesign ? {} : { standard_errors: "auto" }), ...model });
};

setUpSources(onLoad);
