// Each predictor's effect in the outcome's own units, and whether groups of rows agree about it.

import { canGroup, namesOf } from "../model/columns.js";
import { Notes } from "../parts/advice.js";
import { Answered, Badge, Bullets, Card, Table, useLatest } from "../parts/basics.js";
import { Figures } from "../parts/chart.js";
import { Choice, Tick } from "../parts/fields.js";
import { figure } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { html, useState } from "../vendor/htm-preact.js";
import { estimateOf, inferenceColumns, inferenceHeadings } from "./coefficients.js";
import { TrustBadge } from "./trust.js";

// More groups than this make more sentences than anyone reads.
const MOST_GROUPS = 12;
const MOST_SENTENCES = 12;

export function effectName({ variable, level, against, group }) {
  const levels = [level, against].filter((name) => name !== null).join(" against ");
  return `${variable}${levels && `: ${levels}`}${group === null ? "" : ` (${group})`}`;
}

export const EffectsView = (fitted) => html`<${Effects} ...${fitted} /><${Agreement} ...${fitted} />`;

function Effects({ work, attempt, columns, formula }) {
  const [by, setBy] = useState(null);
  const [isEveryPair, setEveryPair] = useState(false);
  const answer = useAnswer(questions.effects(work, attempt, { by, pairs: isEveryPair && "all" }));
  const groupings = namesOf(
    columns.filter(({ name, distinct }) => distinct <= MOST_GROUPS && name !== formula.outcome),
  );
  const hasLevels = useLatest(answer.value)?.effects.some((effect) => effect.kind === "contrast");

  const grouping = html`
    <${Choice}
      label="Separately for each"
      value=${by}
      choices=${[[null, "All rows together"], ...groupings]}
      onChoose=${setBy}
    />
  `;
  const pairing = html`<${Tick} isTicked=${isEveryPair} onTick=${setEveryPair}>Compare every pair of levels<//>`;
  const found = ({ verdict, effects, means, plots, notes }) => html`
    <p>Estimates from this model: <${TrustBadge} status=${verdict.trust.estimates} /></p>
    <${Bullets} lines=${effects.slice(0, MOST_SENTENCES).map((effect) => effect.summary)} />
    <${Figures} plots=${plots} />
    <${EffectTable} effects=${effects} options=${attempt.options} />
    ${means.length > 0 && html`<${Means} means=${means} options=${attempt.options} />`}
    <${Notes} notes=${notes} />
  `;
  return html`
    <${Card} id="effects" title="What each predictor does to ${formula.outcome}">
      <div class="fields case">${groupings.length > 0 && grouping}${hasLevels && pairing}</div>
      <${Answered} answer=${answer}>${found}<//>
    <//>
  `;
}

function EffectTable({ effects, options }) {
  const isAdjusted = effects.some((effect) => effect.adjusted_p_value !== null);
  const adjusted = (inference) => ({ ...inference, p_value: inference.adjusted_p_value ?? inference.p_value });
  const rows = effects.map((effect) => ({ ...adjusted(effect), recommended: adjusted(effect.recommended) }));
  const columns = [
    { heading: "Effect", cell: effectName },
    { heading: "Estimate", cell: estimateOf },
    ...inferenceColumns(options),
    effects.some((effect) => effect.relative) && {
      heading: "Of the mean",
      cell: ({ relative }) => relative && `${figure(100 * relative.estimate, 3)}%`,
    },
  ];
  return html`
    <${Table} label="Effects" columns=${columns} rows=${rows} above=${inferenceHeadings(2)} />
    ${isAdjusted && html`<p class="quiet">The p-values of pairs allow for their number, by Tukey's method.</p>`}
  `;
}

function Means({ means, options }) {
  const columns = [
    { heading: "Level", cell: effectName },
    { heading: "Mean", cell: estimateOf },
    inferenceColumns(options)[0],
  ];
  return html`
    <h3>The mean prediction with every row set to one level</h3>
    <${Table} label="Means" columns=${columns} rows=${means} />
  `;
}

function Agreement({ work, attempt, report, columns, formula }) {
  const [by, setBy] = useState(null);
  const [term, setTerm] = useState(null);
  const answer = useAnswer(by && questions.coverage(work, attempt, { by, term }));
  const groupings = namesOf(columns.filter(canGroup)).filter((name) => name !== formula.outcome);
  const terms = report.fit.coefficients.filter((coefficient) => !coefficient.aliased).map(({ term }) => term);
  const agreement = ({ status, summary, plots, notes }) => html`
    <p><${Badge} status=${status} /> ${summary}</p>
    <${Figures} plots=${plots} />
    <${Notes} notes=${notes} />
  `;
  if (groupings.length === 0) return null;
  return html`
    <${Card} id="agreement" title="Do groups agree?">
      <p class="quiet">Fits the model in each group alone, and asks whether they differ by more than chance.</p>
      <div class="fields">
        <${Choice} label="Groups" value=${by} choices=${[[null, "Choose a column"], ...groupings]} onChoose=${setBy} />
        <${Choice}
          label="Coefficient"
          value=${term}
          choices=${[[null, "The first slope"], ...terms]}
          onChoose=${setTerm}
        />
      </div>
      ${by && html`<${Answered} answer=${answer}>${agreement}<//>`}
    <//>
  `;
}
