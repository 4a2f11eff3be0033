// Buttons for advice that comes with the field to set: `{label, field, value}`, where `field` is a JSON pointer.

import { html } from "../vendor/htm-preact.js";
import { Button, reveal } from "./basics.js";
import { controlFor } from "./fields.js";

/** `apply({model, options})` sets fields. An action without a value leads to the control where the user chooses one. */
export function Actions({ actions = [], apply }) {
  const button = ({ label, field, value }) => {
    const [, part, name] = field.split("/");
    if (!["model", "options"].includes(part) || (value === null && !controlFor(field))) return null;
    const act = () => (value === null ? reveal(controlFor(field)) : apply({ [part]: { [name]: value } }));
    return html`<${Button} onClick=${act}>${label}${value === null && "…"}<//>`;
  };
  return html`<div class="row actions">${actions.map(button)}</div>`;
}
