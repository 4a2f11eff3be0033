// The model fitted and checked once for each group of rows, for each of several outcomes, or both.

import { canBeOutcome, canGroup, namesOf } from "../model/columns.js";
import { tidy, withEntry } from "../model/settings.js";
import { Notes } from "../parts/advice.js";
import { Answered, Badge, Button, Card, Table } from "../parts/basics.js";
import { Adder, Choice } from "../parts/fields.js";
import { RemovableChip } from "../parts/model-name.js";
import { usePage } from "../parts/paging.js";
import { figure, humanised, interval, intervalHeading, listing, pValue } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { changeBatch } from "../state/work.js";
import { html, useState } from "../vendor/htm-preact.js";
import { estimateOf } from "./coefficients.js";
import { Share } from "./share.js";

const ROWS_A_PAGE = 25;
const INTERCEPT = "(Intercept)";

export function BatchView(fitted) {
  const { work, attempt, columns, formula, isStale } = fitted;
  const isSpare = (name) => name !== formula.outcome && !formula.inputs.includes(name);
  const groupings = namesOf(columns.filter(canGroup)).filter(isSpare);
  const outcomes = namesOf(columns.filter(canBeOutcome)).filter((name) => isSpare(name) && name !== work.batch.by);
  // What was chosen for another model holds only while this one leaves that column free.
  const by = groupings.includes(work.batch.by) ? work.batch.by : null;
  const others = work.batch.others.filter((name) => outcomes.includes(name));
  const fields = tidy({ by, responses: others.length > 0 && [formula.outcome, ...others] });
  const isAsked = by !== null || others.length > 0;
  const answer = useAnswer(isAsked && questions.batch(work, attempt, fields));

  const setOthers = (names) => changeBatch(work, { by, others: names });
  const chip = (name) =>
    html`<${RemovableChip} phrase=${name} onRemove=${() => setOthers(others.filter((other) => other !== name))} />`;
  const unused = outcomes.filter((name) => !others.includes(name));
  const adder = html`
    <${Adder} label="Fit it to another outcome too" choices=${unused} onAdd=${(name) => setOthers([...others, name])} />
  `;
  const download = (text, format) => ({
    text,
    asked: questions.batch(work, attempt, fields, format),
    ending: `model-${attempt.number}-each.${format}`,
  });
  const share = html`
    <${Share}
      ...${{ work, isStale }}
      endpoint="batch"
      fields=${{ ...attempt.reading, model: attempt.model, options: attempt.options, ...fields }}
      downloads=${[download("Download CSV", "csv"), download("Download summary", "html")]}
    />
  `;
  return html`
    <${Card} id="batch" title="One model for each group" tools=${answer.value && share}>
      <p class="quiet">Fits and checks model ${attempt.number} in each group alone.</p>
      <div class="fields case">
        <${Choice}
          label="For each"
          value=${by}
          choices=${[[null, groupings.length > 0 ? "Choose a column" : "No spare column has groups"], ...groupings]}
          onChoose=${(name) => changeBatch(work, { by: name, others })}
        />
        ${unused.length > 0 && adder}
      </div>
      <div class="row">${others.map(chip)}</div>
      ${isAsked && html`<${Answered} answer=${answer}>${(batch) => html`<${Models} ...${fitted} ...${batch} />`}<//>`}
    <//>
  `;
}

function Models({ summary, rows, notes, attempt, formula, refit }) {
  const [positions, pager] = usePage(rows.length, ROWS_A_PAGE, "models");
  const [chosen, choose] = useState(null);
  const terms = [...new Set(rows.flatMap((row) => row.coefficients ?? []).map(({ term }) => term))];
  const term = terms.includes(chosen) ? chosen : (terms.find((name) => name !== INTERCEPT) ?? terms[0]);

  const open = ({ by, response }) => {
    const [column, level] = Object.entries(by ?? {})[0] ?? [];
    const where = column ? withEntry(attempt.model.where, column, [level]) : attempt.model.where;
    refit({ model: { where, formula: response ? formula.withResponseColumn(response) : attempt.model.formula } });
  };
  const name = (row) => [...Object.values(row.by ?? {}), row.response].filter(Boolean).join(": ");
  const opener = (row) =>
    row.error ? name(row) : html`<${Button} class="link" onClick=${() => open(row)}>${name(row)}<//>`;
  const standing = ({ error, verdict, issues }) =>
    error
      ? html`<${Badge} status="not_assessed">Not fitted<//><small>${error.errors[0]?.detail ?? error.detail}</small>`
      : html`<${Badge} status=${verdict.headline} /><small>${humanised(listing(issues))}</small>`;
  const ofTerm = (draw) => (row) => {
    const coefficient = row.coefficients?.find((other) => other.term === term);
    return coefficient && draw(coefficient);
  };
  const columns = [
    { heading: "Model", cell: opener },
    { heading: "Verdict", cell: standing, class: "words" },
    { heading: "Estimate", cell: ofTerm(estimateOf) },
    {
      heading: intervalHeading(attempt.options),
      cell: ofTerm(({ recommended }) => interval(recommended.ci_low, recommended.ci_high)),
      class: "recommended interval",
    },
    { heading: "q", cell: ofTerm(({ q_value }) => pValue(q_value)), class: "recommended" },
    { heading: "Rows", cell: (row) => figure(row.n) },
  ];
  return html`
    <p class="summary">${summary.text}</p>
    <div class="fields"><${Choice} label="Coefficient" value=${term} choices=${terms} onChoose=${choose} /></div>
    <${Table} label="A model for each" columns=${columns} rows=${positions.map((position) => rows[position])} />
    ${pager}
    <p class="quiet">
      A q-value is the recommended p-value, allowing for the number of models (Benjamini-Hochberg). Choose a model
      to see its whole result.
    </p>
    <${Notes} notes=${notes} />
  `;
}
