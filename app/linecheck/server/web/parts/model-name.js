// A model, named in full wherever it is named: its formula and all else that defines the fit.

import { readingPhrases, settingsOf } from "../model/settings.js";
import { html } from "../vendor/htm-preact.js";
import { Button, breakable } from "./basics.js";

export const RemovableChip = ({ phrase, onRemove }) => html`
  <span class="chip">
    <span>${phrase}</span>
    <${Button} aria-label="Remove: ${phrase}" title="Remove this" onClick=${onRemove}>✕<//>
  </span>
`;

/** With `onRemove(field)`, each setting has a button that takes it away. */
export function ModelName({ model, reading = {}, options, table, onRemove }) {
  const chip = (phrase) => html`<span class="chip">${phrase}</span>`;
  const setting = ({ field, phrase }) =>
    onRemove ? html`<${RemovableChip} phrase=${phrase} onRemove=${() => onRemove(field)} />` : chip(phrase);
  return html`
    <div class="model-name">
      <code>${breakable(model.formula)}</code>
      ${settingsOf(model, table, options?.label).map(setting)}
      ${readingPhrases(reading).map(chip)}
    </div>
  `;
}
