// A verdict in a few words, and what it leaves fit for use.

import { Badge } from "../parts/basics.js";
import { humanised } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";

const TRUST_WORDS = { pass: "Can be used", warn: "With caution", fail: "Do not use", not_assessed: "Unknown" };

export const nameOfUse = (use) => (use === "confidence_intervals" ? "Classical intervals" : humanised(use));

export function headline({ status, primary_issue }) {
  const issue = humanised(primary_issue ?? "").toLowerCase();
  const headlines = {
    pass: "No problem that matters",
    warn: `Take a look at ${issue}`,
    fail: `A problem with ${issue}`,
    not_assessed: "Cannot be checked",
  };
  return headlines[status];
}

export const TrustBadge = ({ status }) => status && html`<${Badge} status=${status}>${TRUST_WORDS[status]}<//>`;

export function Trust({ trust }) {
  const tile = ([use, status]) =>
    html`<div class=${status}><dt>${nameOfUse(use)}</dt><dd>${TRUST_WORDS[status]}</dd></div>`;
  return html`<dl class="trust">${Object.entries(trust).map(tile)}</dl>`;
}
