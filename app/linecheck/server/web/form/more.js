// The settings that few models need.

import { canUseFirth, isOrdered, linksFor, standardErrorsFor } from "../model/choices.js";
import { namesOf } from "../model/columns.js";
import { STANDARD_ERRORS, isSet, settingsOf } from "../model/settings.js";
import { Fold } from "../parts/basics.js";
import { Choice, Entry, Tick, wholeNumber } from "../parts/fields.js";
import { RemovableChip } from "../parts/model-name.js";
import { intervalHeading, listing } from "../parts/words.js";
import { html } from "../vendor/htm-preact.js";

const CONFIDENCES = [
  [null, "95%"],
  [0.8, "80%"],
  [0.9, "90%"],
  [0.99, "99%"],
];
// These have a control that is always in view. Any other setting is listed at the foot of the form.
const IN_VIEW = new Set([
  ...["family", "zeros", "zero_formula", "variance_by", "correlation", "weights", "weight_type"],
  ...["order_by", "rows_in_time_order", "cluster_by", "absorb", "coordinates"],
]);

const FOLDED_OPTIONS = {
  confidence: (confidence) => `${intervalHeading({ confidence })}s`,
  label: (column) => `Rows named by ${column}`,
  candidates: (names) => `Testing ${names === "all" ? "the columns left out" : listing(names)}`,
  tests: () => "All textbook tests",
};

export function MoreSettings(editor) {
  const { table, model, options, setModel, setOptions } = editor;
  const [links, methods] = [linksFor(editor), standardErrorsFor(editor)];
  const isOffered = ([method]) => method === model.standard_errors || methods.includes(method);
  const link = html`
    <${Choice}
      label="Link"
      name="/model/link"
      value=${model.link}
      choices=${[[null, "R's default"], ...links]}
      onChoose=${(link) => setModel({ link })}
    />
  `;
  const firth = html`
    <${Tick}
      name="/model/estimator"
      isTicked=${model.estimator === "firth"}
      onTick=${(isTicked) => setModel({ estimator: isTicked && "firth" })}
    >
      Reduce the bias from rare events (Firth)
    <//>
  `;
  const season = html`
    <${Entry}
      label="Rows in a season"
      name="/model/period"
      type="number"
      min="2"
      placeholder="Worked out from dates"
      value=${model.period}
      onType=${(text) => setModel({ period: wholeNumber(text) })}
    />
  `;
  const candidates = Array.isArray(options.candidates) && options.candidates.join(", ");
  return html`
    <${Fold} title="More settings">
      <${Entry}
        label="Use only the rows where"
        name="/model/subset"
        placeholder=${'age >= 18 & site != "B"'}
        value=${model.subset}
        onType=${(subset) => setModel({ subset })}
      />
      ${links.length > 0 && link}
      ${canUseFirth(editor) && firth}
      ${isOrdered(model) && season}
      <${Choice}
        label="Standard errors"
        name="/model/standard_errors"
        value=${model.standard_errors}
        choices=${Object.entries(STANDARD_ERRORS).filter(isOffered)}
        onChoose=${(standard_errors) => setModel({ standard_errors })}
      />
      <${Choice}
        label="Level of the intervals"
        name="/options/confidence"
        value=${options.confidence}
        choices=${CONFIDENCES}
        onChoose=${(confidence) => setOptions({ confidence })}
      />
      <${Choice}
        label="Name rows by"
        name="/options/label"
        value=${options.label}
        choices=${[[null, "Work it out"], ...namesOf(table.columns)]}
        onChoose=${(label) => setOptions({ label })}
      />
      <${Tick}
        name="/options/candidates"
        isTicked=${isSet(options.candidates)}
        onTick=${(isTicked) => setOptions({ candidates: isTicked && "all" })}
      >
        Test the columns left out of the model${candidates && `: ${candidates}`}
      <//>
      <${Tick}
        name="/options/tests"
        isTicked=${options.tests === "all"}
        onTick=${(isTicked) => setOptions({ tests: isTicked && "all" })}
      >
        Run the less used textbook tests too
      <//>
    <//>
  `;
}

/** So that nothing in the draft is out of sight. */
export function OtherSettings({ table, model, options, removeSetting, setOptions }) {
  const chip = ({ field, phrase }) =>
    html`<${RemovableChip} phrase=${phrase} onRemove=${() => removeSetting(field)} />`;
  const others = settingsOf(model, table, options.label).filter(({ field }) => !IN_VIEW.has(field));
  const optionChip = ([name, say]) =>
    isSet(options[name]) &&
    html`<${RemovableChip} phrase=${say(options[name])} onRemove=${() => setOptions({ [name]: null })} />`;
  const chips = [...others.map(chip), ...Object.entries(FOLDED_OPTIONS).map(optionChip)].filter(Boolean);
  return chips.length > 0 && html`<div id="other-settings" class="row">${chips}</div>`;
}
