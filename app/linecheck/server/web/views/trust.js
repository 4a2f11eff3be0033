// A verdict in a few words, and what it leaves fit for use.

import { Badge } from "../parts/basics.js";
import { humanised } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";

const TRUST_WORDS = { pass: "Can be used", warn: "With caution", fail: "Do not use", not_assessed: "Unknown" };

export const nameOfUse = (use) => (use === "confidence_intervals" ? "Classical intervals" : humanised(use));

const PURPOSES = { explain: "explaining effects", predict: "predicting" };

/** It follows what was asked: one effect, else one purpose, else the whole model. */
export function headline({ verdict, focus, options }) {
  const status = verdict.headline ?? verdict.status;
  const issue = humanised(verdict.primary_issue ?? "").toLowerCase();
  if (focus && status === focus.status) {
    const effect = `effect of ${focus.variable}`;
    const [pass, warn, fail] = focus.repaired
      ? [`The ${effect} holds`, `Report the repaired ${effect}`, `Report the repaired ${effect}`]
      : [`The ${effect} holds`, `Take care with the ${effect}`, `Do not rely on the ${effect}`];
    return { pass, warn, fail }[status] ?? `The ${effect} cannot be checked`;
  }
  const headlines = {
    pass: verdict.status === "pass" ? "No problem that matters" : `Fit for ${PURPOSES[options.purpose]}`,
    warn: `Take a look at ${issue}`,
    fail: `A problem with ${issue}`,
  };
  return headlines[status] ?? "Cannot be checked";
}

export const TrustBadge = ({ status }) => status && html`<${Badge} status=${status}>${TRUST_WORDS[status]}<//>`;

export function Trust({ trust }) {
  const tile = ([use, status]) =>
    html`<div class=${status}><dt>${nameOfUse(use)}</dt><dd>${TRUST_WORDS[status]}</dd></div>`;
  return html`<dl class="trust">${Object.entries(trust).map(tile)}</dl>`;
}
