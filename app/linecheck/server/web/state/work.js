// A work is one table and all that the user has done with it. This file holds every way to change one.
//
//   id, title, about   what it is called, and for an example where its data came from
//   file               {name, bytes}; pasted rows and examples become files too, so that all take one path
//   reading            the settings for reading the file, where they are not left to the service
//   draft              {model, options} as the form holds them; null until the user or an example sets them
//   attempts           the models fitted: {number, reading, model, options, status, parent, interpretation}
//   shown              the number of the attempt whose results are on screen
//   checking, problem  the request being checked, and why the last one gave no result
//   newRows            the values typed in for prediction

import { isSame, isSet, tidy, tidyModel } from "../model/settings.js";
import { ask, forget, isAbout } from "./answers.js";
import * as questions from "./questions.js";
import { goTo, state, update } from "./store.js";

const UNTOUCHED = { reading: {}, draft: null, attempts: [], shown: null, checking: null, problem: null, newRows: null };

const latest = (work) => state.works.find(({ id }) => id === work.id);

function change(work, changes) {
  update({ works: state.works.map((other) => (other.id === work.id ? { ...other, ...changes } : other)) });
}

/** A change to what is on screen. The service can stop working on what was there before. */
function moveOn(work, changes) {
  change(work, { ...changes, checking: null, problem: null });
  const tableKey = questions.table(latest(work)).key;
  forget((key, answer) => isAbout(work, key) && answer.isWaiting && key !== tableKey);
}

export const attemptNumbered = (work, number) => work.attempts[number - 1];

const requestOf = ({ reading, model, options }) => ({ reading, model, options });

const requestInForm = ({ reading, draft }) => ({
  reading,
  model: tidyModel(draft.model),
  options: tidy(draft.options),
});

/** Whether the form holds anything other than what this attempt fitted. */
export const isOutOfDate = (work, attempt) => !isSame(requestInForm(work), requestOf(attempt));

export function startWork(file, details = {}) {
  // An id is never used twice, or Back could lead to another table than the one that was left.
  const work = { ...UNTOUCHED, id: crypto.getRandomValues(new Uint32Array(1))[0].toString(36), file, title: file.name };
  update({ works: [{ ...work, ...details }, ...state.works] });
  goTo(work, "data");
  return latest(work);
}

export function closeWork(work) {
  update({ works: state.works.filter(({ id }) => id !== work.id) });
  forget((key) => isAbout(work, key));
}

export function changeReading(work, changes) {
  // Rows are left out by position, and on another sheet or under another header that is another row.
  const areRowsMoved = "sheet" in changes || "skip_rows" in changes;
  const draft = work.draft && areRowsMoved ? withChanges(work.draft, { model: { exclude_rows: null } }) : work.draft;
  moveOn(work, { reading: tidy({ ...work.reading, ...changes }), draft });
}

export const changeDraft = (work, draft) => change(work, { draft });

export const changeNewRows = (work, newRows) => change(work, { newRows });

/** A draft or an attempt, with some fields of its model and options set. */
export function withChanges(request, { model, options }) {
  return { ...request, model: { ...request.model, ...model }, options: { ...request.options, ...options } };
}

/** Puts a model in the form and fits it. Only a model that can be fitted joins the history. */
export async function check(work, { reading = work.reading, model, options }, interpretation = null) {
  const draft = { model, options };
  const request = requestInForm({ reading, draft });
  change(work, { reading, draft, checking: request, problem: null });
  const { value: report, problem } = await ask(questions.diagnosis(work, request));
  if (latest(work)?.checking !== request) return;
  if (problem) return change(work, { checking: null, problem });

  const { attempts, shown } = latest(work);
  // Options change what is asked of a model, not the model, so they make no new entry in the history.
  const earlier = attempts.find(
    (other) => isSame(other.reading, request.reading) && isSame(other.model, request.model),
  );
  const place = earlier ?? { number: attempts.length + 1, parent: shown, interpretation };
  const attempt = { ...place, ...request, status: report.verdict.status };
  moveOn(work, { attempts: attempts.toSpliced(attempt.number - 1, 1, attempt), shown: attempt.number });
  if (state.workId === work.id) goTo(work, "result");
}

export function showAttempt(work, { number, reading, model, options }) {
  moveOn(work, { shown: number, reading, draft: { model, options } });
}

/** The changes that take one setting out of a model, and bring back whatever a remedy took away to make room for it. */
export function removalOf(work, model, field) {
  const parentOf = (attempt) => attemptNumbered(work, attempt?.parent);
  let first = attemptNumbered(work, work.shown);
  while (isSet(parentOf(first)?.model[field])) first = parentOf(first);
  const isFromRemedy = isSet(first?.model[field]) && first.interpretation !== null;
  const before = Object.entries(isFromRemedy ? parentOf(first).model : {});
  const displaced = before.filter(([name]) => !isSet(first.model[name]) && !isSet(model[name]));
  return { ...Object.fromEntries(displaced), [field]: null };
}
