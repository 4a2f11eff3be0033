// Rows that share a person, a site or a year, and how the model allows for that.
// One grouping column can appear in three places of a model: `cluster_by`, `absorb`, and the formula's random terms.

import { canAbsorb, canBeRandom } from "../model/choices.js";
import { canGroup, isNumber, namesOf } from "../model/columns.js";
import { Formula } from "../model/formula.js";
import { asList } from "../model/settings.js";
import { quoted } from "../model/syntax.js";
import { Adder, Choice, Tick } from "../parts/fields.js";
import { html } from "../vendor/htm-preact.js";

const FIXED = Symbol("absorbed");
const RANDOM_LEVEL = "1";
const MOST_CLUSTERINGS = 2;

export function Groups(editor) {
  const { columns, formula, model, setDesign } = editor;
  const groups = groupsOf(editor);
  const offered = namesOf(columns.filter(canGroup)).filter((name) => name !== formula.outcome);

  /** Puts a group in the place of `old`, which may be itself. Either may be null. */
  const replace = (old, group) => {
    const all = [...groups.filter((other) => other !== old), group].filter(Boolean);
    const clusters = namesOf(all.filter(({ isCluster }) => isCluster));
    const inFormula = new Formula(old?.level ? formula.withGroup(old.name, null) : model.formula, formula.table);
    const isRandom = typeof group?.level === "string";
    const isFormulaChanged = old?.level || isRandom;
    setDesign({
      cluster_by: clusters.length > 1 ? clusters : clusters[0],
      absorb: namesOf(all.filter(({ name, level }) => level === FIXED && !inFormula.absorbedGroups.includes(name))),
      ...(isFormulaChanged && { formula: inFormula.withGroup((group ?? old).name, isRandom ? group.level : null) }),
    });
  };
  const unused = offered.filter((name) => !namesOf(groups).includes(name));
  const clustered = (name) => ({ name, level: null, isCluster: true });

  const groupFields = (group, i) => html`
    <${Choice}
      label=${i ? "And in groups by" : "In groups, such as people or sites"}
      name=${i ? undefined : "/model/cluster_by"}
      value=${group?.name}
      choices=${[[null, "No"], ...offered.filter((name) => name === group?.name || unused.includes(name))]}
      onChoose=${(name) => replace(group, name && { ...(group ?? clustered(name)), name })}
    />
    ${group && html`<${Allowance} ...${editor} group=${group} onChange=${(changed) => replace(group, changed)} />`}
  `;
  // Past the clusterings that a model can have, a grouping needs levels of its own.
  const canCluster = asList(model.cluster_by).length < MOST_CLUSTERINGS;
  const added = (name) => (canCluster ? clustered(name) : { name, level: FIXED, isCluster: false });
  const canAdd = groups.length > 0 && unused.length > 0 && (canCluster || canAbsorb(editor, null));
  const adder = html`
    <${Adder} label="Add another grouping" choices=${unused} onAdd=${(name) => replace(null, added(name))} />
  `;
  return html`${(groups.length ? groups : [null]).map(groupFields)}${canAdd && adder}`;
}

/** `{name, level, isCluster}` for each grouping column. `level` is null, FIXED, or the random term's slopes. */
function groupsOf({ formula, model }) {
  const clusters = asList(model.cluster_by);
  const absorbed = [...asList(model.absorb), ...formula.absorbedGroups];
  const names = new Set([...clusters, ...absorbed, ...formula.randomGroups]);
  return [...names]
    .sort((one, other) => formula.columns.indexOf(one) - formula.columns.indexOf(other))
    .map((name) => ({
      name,
      level: absorbed.includes(name) ? FIXED : formula.randomSlopes(name),
      isCluster: clusters.includes(name),
    }));
}

function Allowance({ group, onChange, ...editor }) {
  const { columns, formula, model } = editor;
  const slopes = namesOf(columns.filter(isNumber)).filter((name) => formula.predictors.includes(name));
  const random = [
    [RANDOM_LEVEL, "A random level for each (mixed model)"],
    ...slopes.map((name) => [quoted(name), `A random level and slope of ${name}`]),
  ];
  const canCluster = group.isCluster || asList(model.cluster_by).length < MOST_CLUSTERINGS;
  const choices = [
    canCluster && [null, "Only widen the intervals"],
    ...(canBeRandom(editor, group.name) || typeof group.level === "string" ? random : []),
    (canAbsorb(editor, group.name) || group.level === FIXED) && [FIXED, "Compare only within each (fixed effects)"],
  ];
  const clustering = html`
    <${Tick} isTicked=${group.isCluster} onTick=${(isCluster) => onChange({ ...group, isCluster })}>
      Widen the intervals for ${group.name} too
    <//>
  `;
  return html`
    <div class="dependent">
      <${Choice}
        label="How to allow for ${group.name}"
        name=${group.level === FIXED ? "/model/absorb" : undefined}
        value=${group.level}
        choices=${choices}
        onChoose=${(level) => onChange({ ...group, level, isCluster: canCluster && typeof level !== "string" })}
      />
      ${group.level !== null && (group.level === FIXED || group.isCluster) && canCluster && clustering}
    </div>
  `;
}
