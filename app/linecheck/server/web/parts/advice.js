// Advice that comes with the field to set: `{label, field, value}`, where `field` is a JSON pointer into the request.

import { createContext, html, useContext } from "../vendor/htm-preact.js";

/** Gives advice the function that follows one action. */
export const FollowContext = createContext(null);

export const isWithin = (pointer, name) => Boolean(name) && `${pointer}/`.startsWith(`${name}/`);

/** A control that sets a field of the request has that field's pointer as its name. */
export function controlFor(pointer) {
  return [...document.querySelectorAll("[name^='/']")].find((control) => isWithin(pointer, control.name));
}

/** Brings an element into view and gives it the focus, opening any fold that hides it. */
export function reveal(element, block = "center") {
  element?.closest("details")?.setAttribute("open", "");
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block });
}

/** An action without a value leads to the control where the user chooses one, if the page has such a control. */
export function Actions({ actions = [] }) {
  const follow = useContext(FollowContext);
  const button = (action) => {
    const { label, field, value } = action;
    if (value === null ? !controlFor(field) : !follow) return null;
    const act = () => (value === null ? reveal(controlFor(field)) : follow(action));
    return html`<button type="button" onClick=${act}>${label}${value === null && "…"}</button>`;
  };
  return html`<div class="row actions">${actions.map(button)}</div>`;
}

export function Notes({ notes }) {
  // What was guessed in reading the file is said once, beside its name.
  const shown = notes.filter(({ code }) => code !== "file_reading");
  return shown.map(({ message, actions }) => html`<p class="quiet">${message}</p><${Actions} actions=${actions} />`);
}

/** Where there are buttons, the sentence without the names of the fields that they set. */
const sentenceOf = ({ detail, actions }) => (actions?.length ? detail.replace(/ \(See [\w, ]+\.\)$/, "") : detail);

export const Problem = ({ problem, id, children }) =>
  problem &&
  html`
    <div class="problem" id=${id} role="alert">
      <p>${sentenceOf(problem)}</p>
      <${Actions} actions=${problem.actions} />
      ${children}
    </div>
  `;
