// What the user wants from the model.

import { hasLevels } from "../model/choices.js";
import { isNumber, rangeOf } from "../model/columns.js";
import { Choice, Entry, Tick } from "../parts/fields.js";
import { html } from "../vendor/htm-preact.js";

const PURPOSES = { any: "Anything", explain: "Explaining effects", predict: "Predicting new rows" };

export function Question(editor) {
  const { columns, formula, options, setOptions } = editor;
  const variable = options.focus?.variable ?? options.focus;
  const column = columns.find(({ name }) => name === variable);
  const isQuantity = column && isNumber(column) && column.distinct > 2 && !hasLevels(column, formula);
  return html`
    <h2>What do you want to know?</h2>
    <${Choice}
      label="Which effect do you care about?"
      name="/options/focus"
      value=${variable}
      choices=${[[null, "None in particular"], ...formula.predictors, ...formula.interactingPairs]}
      onChoose=${(focus) => setOptions({ focus })}
    />
    ${(isQuantity || options.focus?.variable) && html`<${Span} ...${editor} column=${column} />`}
    <${Choice}
      label="What will you use the model for?"
      name="/options/purpose"
      value=${options.purpose}
      choices=${Object.entries(PURPOSES)}
      onChoose=${(purpose) => setOptions({ purpose })}
    />
  `;
}

/** The effect of going from one value to another, in place of the average slope. */
function Span({ table, column, options: { focus }, setOptions }) {
  const isSpan = typeof focus === "object";
  const { low, high } = rangeOf(table, column);
  const tick = (isTicked) =>
    setOptions({ focus: isTicked ? { variable: column.name, from: low, to: high } : column.name });
  const end = (label, name) => html`
    <${Entry}
      label=${label}
      type="number"
      step="any"
      required
      value=${focus[name]}
      onType=${(text) => setOptions({ focus: { ...focus, [name]: text === "" ? null : Number(text) } })}
    />
  `;
  return html`
    <${Tick} isTicked=${isSpan} onTick=${tick}>Between two values<//>
    ${isSpan && html`<div class="pair">${end("From", "from")}${end("To", "to")}</div>`}
  `;
}
