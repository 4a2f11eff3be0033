// The service's answers, each kept under the whole question that was asked.
//
// A view names its question and draws the answer to that, so it cannot show an answer that belongs to another table
// or model, however late that one arrives. An answer is `{value}`, `{problem}` or `{isWaiting}`.

import { useLayoutEffect } from "../vendor/htm-preact.js";
import { send } from "./http.js";
import { state, update } from "./store.js";

const CANCELLED = { detail: "This was cancelled.", isCancelled: true };

/** `doing` names the wait for the user. With a `work`, its file is uploaded beside the `fields`. */
export function question(doing, path, work = null, fields = {}) {
  return { doing, path, work, fields, key: `${work?.id} ${path} ${JSON.stringify(fields)}` };
}

/** Resolves to the answer. Only a question that has failed is sent a second time. */
export function ask(asked) {
  const known = state.answers[asked.key];
  if (known?.value) return Promise.resolve(known);
  if (known?.isWaiting) return known.promise;

  const { promise, resolve } = Promise.withResolvers();
  const controller = new AbortController();
  const settle = (answer) => {
    keep(asked.key, answer);
    resolve(answer);
  };
  const cancel = () => {
    controller.abort();
    settle({ problem: CANCELLED });
  };
  const waiting = { isWaiting: true, doing: asked.doing, since: Date.now(), shareSent: 1, promise, cancel };
  const onUpload = (shareSent) => keep(asked.key, { ...waiting, shareSent });
  keep(asked.key, waiting);
  send(asked.path, formOf(asked), { signal: controller.signal, onUpload }).then(settle);
  return promise;
}

/** The answer to a question, which is asked when a view first needs it. No question has no answer: `{}`. */
export function useAnswer(asked) {
  const answer = state.answers[asked?.key];
  useLayoutEffect(() => {
    // Asking changes the state, which must wait until this drawing is over.
    if (asked && !answer) queueMicrotask(() => ask(asked));
  }, [asked?.key, Boolean(answer)]);
  // A view that comes back tries again what was cancelled or failed while it was last shown.
  useLayoutEffect(() => {
    if (answer?.problem) queueMicrotask(() => ask(asked));
  }, [asked?.key]);
  if (!asked) return {};
  return { ...(answer ?? { isWaiting: true }), retry: () => ask(asked) };
}

export const answersAwaited = () => Object.values(state.answers).filter((answer) => answer.isWaiting);

export function cancelAll() {
  for (const answer of answersAwaited()) answer.cancel();
}

/** Drops these answers, and stops any that are on their way. A view that still needs one asks again. */
export function forget(isUnwanted) {
  const entries = Object.entries(state.answers);
  const unwanted = entries.filter(([key, answer]) => isUnwanted(key, answer));
  for (const [, answer] of unwanted) answer.cancel?.();
  update({ answers: Object.fromEntries(entries.filter((entry) => !unwanted.includes(entry))) });
}

export const isAbout = (work, key) => key.startsWith(`${work.id} `);

const keep = (key, answer) => update({ answers: { ...state.answers, [key]: answer } });

/** A form field holds text as it is, and anything else as JSON. */
export const asFormField = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function formOf({ work, fields }) {
  if (!work) return null;
  const form = new FormData();
  form.append("file", new Blob([work.file.bytes]), work.file.name);
  for (const [name, value] of Object.entries(fields)) form.append(name, asFormField(value));
  return form;
}
