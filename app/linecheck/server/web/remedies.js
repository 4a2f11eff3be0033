// Remedies to apply, and the before and after of a change.

import { plotFigure } from "./charts.js";
import { CHECK_TITLES, badge, button, card, fill, h, quiet } from "./dom.js";

const SHOWN_AT_FIRST = 2;

export function showRemedies({ remedies, notes }, apply) {
  const item = (remedy, i) =>
    h(
      "div",
      { className: "remedy" },
      h("div", null, h("p", null, remedy.summary), quiet(h("code", null, remedy.model.formula)), quiet(remedy.interpretation)),
      button("Apply", () => apply(remedy), i ? "" : "primary"),
    );
  const items = remedies.map(item);
  fill(
    "#remedies",
    card(
      h("h2", null, "Remedies, already tried"),
      items.slice(0, SHOWN_AT_FIRST),
      items.length > SHOWN_AT_FIRST && h("details", null, h("summary", null, `${items.length - SHOWN_AT_FIRST} more`), items.slice(SHOWN_AT_FIRST)),
      notes.filter((note) => note.code === "no_full_remedy").map((note) => quiet(note.message)),
    ),
  );
}

export function showChange(before, after, reading, undo) {
  const wanted = before.checks[before.verdict.primary_issue]?.plots ?? [];
  const plotOf = (report, id) => report.plots.find((plot) => plot.id === id);
  const id = [...wanted, "residuals_vs_fitted"].find((candidate) => plotOf(before, candidate) && plotOf(after, candidate));
  const changed = Object.keys(CHECK_TITLES).filter((name) => before.checks[name].status !== after.checks[name].status);
  const side = (title, report) =>
    h(
      "div",
      null,
      h("div", { className: "row start" }, h("h3", null, title), badge(report.verdict.status)),
      quiet(h("code", null, report.fit.formula), ` · ${report.fit.n.toLocaleString("en")} rows`),
      id && plotFigure({ ...plotOf(report, id), how_to_read: "" }),
    );
  fill(
    "#change-made",
    card(
      h("div", { className: "row" }, h("h2", null, "Before and after"), button("Undo", undo)),
      reading && h("p", null, reading),
      h("p", { className: "row start" }, changed.map((name) => h("span", null, `${CHECK_TITLES[name]} `, badge(before.checks[name].status), " → ", badge(after.checks[name].status)))),
      h("div", { className: "plots" }, side("Before", before), side("After", after)),
    ),
  );
}
