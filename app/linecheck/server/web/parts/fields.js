// Labelled controls. One that sets a field of the request is named by that field's JSON pointer, which is how
// an error finds its place beside it, and how a piece of advice finds the control that it speaks of.

import { createContext, html, useContext, useRef } from "../vendor/htm-preact.js";
import { Problem, isWithin } from "./advice.js";

/** The problem, if any, that the controls inside should look for themselves in. */
export const ProblemContext = createContext(null);

export const pointerOf = (problem) => problem?.errors?.[0]?.pointer;

function Field({ label, name, hint, children: drawControl }) {
  const problem = useContext(ProblemContext);
  const isAtFault = isWithin(pointerOf(problem), name);
  const faultProperties = isAtFault && { "aria-invalid": "true", "aria-describedby": `problem${name}` };
  return html`
    <div class="field">
      <label><span>${label}</span>${drawControl({ name, ...faultProperties })}</label>
      ${hint && html`<p class="quiet">${hint}</p>`}
      ${isAtFault && html`<${Problem} problem=${problem} id="problem${name}" />`}
    </div>
  `;
}

/** `choices` are names, or `[value, text]` pairs. A value that is not among them is added, never hidden. */
export function Select({ value, choices, onChoose, ...properties }) {
  const pairs = choices.filter(Boolean).map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  const chosen = value ?? pairs[0]?.[0];
  if (!pairs.some(([offered]) => offered === chosen)) pairs.push([chosen, String(chosen ?? "")]);
  return html`
    <select
      value=${String(pairs.findIndex(([offered]) => offered === chosen))}
      onChange=${({ target }) => onChoose(pairs[target.selectedIndex][0])}
      ...${properties}
    >
      ${pairs.map(([, text], i) => html`<option value=${i}>${text}</option>`)}
    </select>
  `;
}

export const Choice = ({ label, name, hint, ...select }) => html`
  <${Field} label=${label} name=${name} hint=${hint}>${(named) => html`<${Select} ...${select} ...${named} />`}<//>
`;

/** A list to add one thing from. Whatever is chosen is added at once. */
export function Adder({ label, choices, onAdd }) {
  // In a closed list these keys would choose every item that they pass.
  const openInstead = (event) => {
    const isStep = /^(Arrow|Page|Home$|End$|\S$)/.test(event.key) && !event.ctrlKey && !event.metaKey;
    if (!isStep || !event.target.showPicker) return;
    event.preventDefault();
    event.target.showPicker();
  };
  const add = ({ target }) => {
    const chosen = choices[target.selectedIndex - 1];
    target.selectedIndex = 0;
    onAdd(Array.isArray(chosen) ? chosen[0] : chosen);
  };
  const offered = [[null, `${label}…`], ...choices];
  return html`
    <div class="adder">
      <${Select} aria-label=${label} choices=${offered} onChange=${add} onKeyDown=${openInstead} />
    </div>
  `;
}

export function Entry({ label, name, hint, value, onType, tag = "input", ...properties }) {
  // While a number is typed, "1.0" must not be redrawn as 1.
  const typed = useRef("");
  const isAsTyped = typeof value === "number" && typed.current !== "" && Number(typed.current) === value;
  const control = (named) => html`
    <${tag}
      value=${isAsTyped ? typed.current : (value ?? "")}
      onInput=${({ target }) => onType((typed.current = target.value))}
      spellcheck=${false}
      autocapitalize="off"
      autocomplete="off"
      ...${properties}
      ...${named}
    />
  `;
  return html`<${Field} label=${label} name=${name} hint=${hint}>${control}<//>`;
}

export const Tick = ({ isTicked, onTick, children, ...properties }) => html`
  <label class="tick">
    <input type="checkbox" checked=${isTicked} onChange=${({ target }) => onTick(target.checked)} ...${properties} />
    <span>${children}</span>
  </label>
`;

export const wholeNumber = (text) => (text === "" ? null : Math.max(Math.round(Number(text)), 0));
