// A verdict in a few words, and what it leaves fit for use.

import { Badge } from "../parts/basics.js";
import { humanised, listing } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";

const TRUST_WORDS = { pass: "Can be used", warn: "With caution", fail: "Do not use", not_assessed: "Unknown" };

export const nameOfUse = (use) => (use === "confidence_intervals" ? "Classical intervals" : humanised(use));

const PURPOSES = { explain: "explaining effects", predict: "predicting" };

const spansZero = ({ recommended }) => recommended?.ci_low < 0 && recommended.ci_high > 0;

/** All of them, as the summary leads with the most harmful, which need not be the first to repair. */
function problemsOf({ primary_issue }, checks) {
  const isProblem = (name) => ["warn", "fail"].includes(checks[name].status) && !checks[name].explained_by;
  const names = new Set([primary_issue ?? "", ...Object.keys(checks).filter(isProblem)]);
  return [...names].map((name) => humanised(name).toLowerCase());
}

/** It follows what was asked: one effect, else one purpose, else the whole model. */
export function headline({ verdict, focus, options, checks }) {
  const status = verdict.headline ?? verdict.status;
  const issues = problemsOf(verdict, checks);
  if (focus && status === focus.status) {
    const effect = `effect of ${focus.variable}`;
    const isUnclear = (focus.repaired ?? focus.effects).every(spansZero);
    const pass = isUnclear ? `No clear ${effect}` : `The ${effect} holds`;
    const [warn, fail] = focus.repaired
      ? [`Report the repaired ${effect}`, `Report the repaired ${effect}`]
      : [`Take care with the ${effect}`, `Do not rely on the ${effect}`];
    return { pass, warn, fail }[status] ?? `The ${effect} cannot be checked`;
  }
  const headlines = {
    pass: verdict.status === "pass" ? "No problem that matters" : `Fit for ${PURPOSES[options.purpose]}`,
    warn: `Take a look at ${listing(issues)}`,
    fail: `${issues.length > 1 ? "Problems" : "A problem"} with ${listing(issues)}`,
  };
  return headlines[status] ?? "Cannot be checked";
}

export const TrustBadge = ({ status }) => status && html`<${Badge} status=${status}>${TRUST_WORDS[status]}<//>`;

export function Trust({ trust }) {
  const tile = ([use, status]) =>
    html`<div class=${status}><dt>${nameOfUse(use)}</dt><dd>${TRUST_WORDS[status]}</dd></div>`;
  return html`<dl class="trust">${Object.entries(trust).map(tile)}</dl>`;
}
