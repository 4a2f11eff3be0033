// What the user wants from the model.

import { Choice } from "../parts/fields.js";
import { html } from "../vendor/htm-preact.js";

const PURPOSES = { any: "Anything", explain: "Explaining effects", predict: "Predicting new rows" };

export const Question = ({ formula, options, setOptions }) => html`
  <h2>What do you want to know?</h2>
  <${Choice}
    label="Which effect do you care about?"
    name="/options/focus"
    value=${options.focus}
    choices=${[[null, "None in particular"], ...formula.predictors]}
    onChoose=${(focus) => setOptions({ focus })}
  />
  <${Choice}
    label="What will you use the model for?"
    name="/options/purpose"
    value=${options.purpose}
    choices=${Object.entries(PURPOSES)}
    onChoose=${(purpose) => setOptions({ purpose })}
  />
`;
