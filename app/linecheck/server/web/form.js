// The model form. Choosing columns writes the formula; the formula is what is sent.

import { $, fill, h, option } from "./dom.js";

const PLAIN_NAME = /^[A-Za-z][\w.]*$/;
const RESERVED = new Set(["TRUE", "FALSE", "True", "False"]);
// Options for the order hold "=" and a column's name, so that no name can be mistaken for these.
const NO_ORDER = "", ROW_ORDER = "rows";

const quoted = (name) => (PLAIN_NAME.test(name) && !RESERVED.has(name) ? name : `\`${name.replace(/[\\`]/g, "\\$&")}\``);
const boxes = () => [...document.querySelectorAll("#predictors input")];

export function setUpForm({ columns, rows }) {
  const usable = columns.filter((column) => !column.problem && column.distinct > 1 && column.name !== "row_names");
  const numbers = usable.filter((column) => column.type === "number");
  const predictors = usable.filter((column) => column.type !== "category" || column.distinct < rows);
  const names = (list) => list.map((column) => option(column.name));
  const box = ({ name, type }) =>
    h("label", { className: "tick" }, h("input", { type: "checkbox", value: name }), name, type !== "number" && h("span", { className: "quiet" }, type));
  fill("#response", names(usable.filter((column) => ["number", "boolean"].includes(column.type))));
  fill("#predictors", predictors.map(box));
  const times = usable.filter((column) => ["number", "date"].includes(column.type));
  fill("#order", option("No, or not known", NO_ORDER), option("Yes, as the rows stand", ROW_ORDER), times.map(({ name }) => option(`By ${name}`, `=${name}`)));
  fill("#cluster", option("No", ""), names(usable.filter((column) => column.distinct < rows)));
  fill("#label", option("Their index", ""), names(columns));
  $("#label").value = columns.find((column) => column.type === "category" && column.distinct === rows)?.name ?? "";
  $("#weights").value = "";
  $("#candidates").checked = false;
  $("#response").onchange = $("#predictors").onchange = writeFormula;
  choose(numbers.at(-1)?.name ?? "", numbers.slice(-2, -1).map((column) => column.name));
}

export function choose(response, predictors) {
  tick(response, predictors);
  writeFormula();
}

function tick(response, predictors) {
  $("#response").value = response;
  for (const box of boxes()) box.checked = predictors.includes(box.value);
  hideResponse();
}

function hideResponse() {
  for (const box of boxes()) box.parentElement.hidden = box.value === $("#response").value;
}

function writeFormula() {
  hideResponse();
  const chosen = boxes().filter((box) => box.checked && !box.parentElement.hidden);
  const response = $("#response").value;
  $("#formula").value = response ? `${quoted(response)} ~ ${chosen.map((box) => quoted(box.value)).join(" + ") || "1"}` : "";
}

/** Ticks the columns that a fitted formula turned out to use. */
export function showColumnsUsed(report, model) {
  const [left, ...right] = model.formula.split("~").map((side) => side.match(/`(?:[^`\\]|\\.)*`|[\p{L}\d_.]+/gu) ?? []);
  const among = (words) => Object.keys(report.data.types).filter((name) => words.includes(name) || words.includes(quoted(name)));
  tick(among(left)[0], right.flat().includes(".") ? Object.keys(report.data.types) : among(right.flat()));
}

export function readModel() {
  const order = $("#order").value;
  return {
    formula: $("#formula").value,
    order_by: order.startsWith("=") ? order.slice(1) : null,
    rows_in_time_order: order === ROW_ORDER,
    cluster_by: $("#cluster").value || null,
    weights: $("#weights").value.trim() || null,
  };
}

export const readOptions = () => ({ label: $("#label").value || null, candidates: $("#candidates").checked ? "all" : [] });

export function writeModel(model) {
  $("#formula").value = model.formula;
  $("#order").value = model.order_by ? `=${model.order_by}` : model.rows_in_time_order ? ROW_ORDER : NO_ORDER;
  $("#cluster").value = model.cluster_by ?? "";
  $("#weights").value = model.weights ?? "";
  if (model.weights) $("#more").open = true;
}

$("#formula").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  $("#model").requestSubmit();
};
