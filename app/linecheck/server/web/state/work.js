// A work is one table and all that the user has done with it. This file holds every way to change one.
//
//   id, title, about   what it is called, and for an example where its data came from
//   file               {name, bytes}; pasted rows and examples become files too, so that all take one path
//   reading            the settings for reading the file, where they are not left to the service
//   draft              {model, options} as the form holds them; null until the user or an example sets them
//   otherSheets        the reading and draft of each sheet that the user has left
//   attempts           the models fitted: {number, reading, model, options, status, parent, interpretation}, where
//                      the last two say how it was first reached
//   shown              the number of the attempt whose results are on screen
//   trail              the steps that led there, which Undo retraces: {from, interpretation, isJump}
//   checking, problem  the request being checked, and why the last one gave no result
//   newRows            the values typed in for prediction
//   batch              {by, others}: the groups and the further outcomes to fit a model for each of
//   isJudging          whether the user is judging a column of predictions, and not fitting a model
//   predictions        that request, as its form holds it; null until the user sets it
//   isDiscarded        it is no longer stored, but can be brought back until the page is left

import { isSame, isSet, tidy, tidyModel } from "../model/settings.js";
import { ask, forget, isAbout } from "./answers.js";
import * as questions from "./questions.js";
import { changePasted, goTo, state, update } from "./store.js";

export const UNTOUCHED = {
  reading: {},
  draft: null,
  otherSheets: {},
  attempts: [],
  shown: null,
  trail: [],
  checking: null,
  problem: null,
  newRows: null,
  batch: { by: null, others: [] },
  isJudging: false,
  predictions: null,
};
// After a change to one of these, a column's name or a row's position may stand for another.
const LAYOUT = ["skip_rows", "delimiter", "encoding"];
const TIED_TO_LAYOUT = { model: { exclude_rows: null, column_types: null, reference_levels: null } };

const latest = (work) => state.works.find(({ id }) => id === work.id);

function change(work, changes) {
  update({ works: state.works.map((other) => (other.id === work.id ? { ...other, ...changes } : other)) });
}

/** A change to what is on screen. The service can stop working on what was there before. */
function moveOn(work, changes) {
  change(work, { ...changes, checking: null, problem: null });
  const tableKey = questions.table(work, latest(work).reading).key;
  forget((key, answer) => isAbout(work, key) && answer.isWaiting && key !== tableKey);
}

export const attemptNumbered = (work, number) => work.attempts[number - 1];

const requestOf = ({ reading, model, options }) => ({ reading, model, options });

const requestInForm = ({ reading, draft }) => ({
  reading,
  model: tidyModel(draft.model),
  options: tidy(draft.options),
});

/** Whether the form holds anything other than what this attempt fitted. `shownDraft` lacks what has lost its column. */
export const isOutOfDate = ({ reading, draft }, shownDraft, attempt) =>
  [draft, shownDraft].every((held) => !isSame(requestInForm({ reading, draft: held }), requestOf(attempt)));

export function startWork(file, details = {}) {
  // An id is never used twice, or Back could lead to another table than the one that was left.
  const work = { ...UNTOUCHED, id: crypto.getRandomValues(new Uint32Array(1))[0].toString(36), file, title: file.name };
  update({ works: [{ ...work, ...details }, ...state.works] });
  goTo(work, "data");
  return latest(work);
}

export function discardWork(work) {
  change(work, { isDiscarded: true, checking: null });
  if (work.isPasted && state.pasted === new TextDecoder().decode(work.file.bytes)) changePasted("");
  forget((key) => isAbout(work, key));
}

export const bringBack = (work) => change(work, { isDiscarded: false });

export function changeReading(work, changes) {
  if (!LAYOUT.some((name) => name in changes)) return moveOn(work, { reading: tidy({ ...work.reading, ...changes }) });
  const reading = tidy({ ...work.reading, ...changes, missing_values: null });
  moveOn(work, { reading, draft: work.draft && withChanges(work.draft, TIED_TO_LAYOUT), predictions: null });
}

/** Each sheet is read in its own way. Only the model carries over, as sheets often hold the same columns. */
export function changeSheet(work, from, sheet) {
  const fresh = { reading: { sheet }, draft: work.draft && withChanges(work.draft, TIED_TO_LAYOUT) };
  const { reading, draft } = Object.hasOwn(work.otherSheets, sheet) ? work.otherSheets[sheet] : fresh;
  const left = from === null ? {} : { [from]: { reading: work.reading, draft: work.draft } };
  moveOn(work, {
    reading,
    draft: draft ?? fresh.draft,
    predictions: null,
    otherSheets: { ...work.otherSheets, ...left },
  });
}

// A problem was that of the model as it stood.
export const changeDraft = (work, draft) => change(work, { draft, problem: null });

export const changeNewRows = (work, newRows) => change(work, { newRows });

export const changeBatch = (work, batch) => moveOn(work, { batch });

export const changePredictions = (work, predictions) => moveOn(work, { predictions });

export function chooseTask(work, isJudging) {
  moveOn(work, { isJudging });
  goTo(work, isJudging || work.shown ? "result" : "data");
}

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

  const { attempts, shown, trail } = latest(work);
  // Options change what is asked of a model, not the model, so they make no new entry in the history.
  const earlier = attempts.find(
    (other) => isSame(other.reading, request.reading) && isSame(other.model, request.model),
  );
  const place = earlier ?? { number: attempts.length + 1, parent: shown, interpretation };
  const attempt = { ...place, ...request, status: report.verdict.headline };
  moveOn(work, {
    attempts: attempts.toSpliced(attempt.number - 1, 1, attempt),
    shown: attempt.number,
    trail: shown && shown !== attempt.number ? [...trail, { from: shown, interpretation }] : trail,
  });
  if (state.workId === work.id) goTo(work, "result");
}

function show(work, { number, reading, model, options }, trail) {
  moveOn(work, { shown: number, reading, draft: { model, options }, trail });
}

export function showAttempt(work, attempt) {
  const jump = { from: work.shown, interpretation: null, isJump: true };
  show(work, attempt, attempt.number === work.shown ? work.trail : [...work.trail, jump]);
}

export const undo = (work) => show(work, attemptNumbered(work, work.trail.at(-1).from), work.trail.slice(0, -1));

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
