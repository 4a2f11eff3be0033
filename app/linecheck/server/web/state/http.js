// One call to the service, asking the user for an API key if the service wants one.

import { state, update } from "./store.js";

const UNREACHABLE = { detail: "The service cannot be reached. Check the connection and try again." };
const NOT_THE_SERVICE = {
  detail: "Something other than the service answered, such as a proxy's sign-in page. Reload the page, or try again.",
};
const KEY_NEEDED = { detail: "This service needs an API key." };

/** Resolves to `{value}`, or to `{problem}` as the API writes one. Never resolves once `signal` has aborted. */
export async function send(path, body, { signal, onUpload }) {
  for (;;) {
    const keySent = state.apiKey;
    const outcome = await sendOnce(path, body, signal, onUpload);
    if (outcome.problem?.status !== 401) return outcome;
    const hasNewKey = state.apiKey !== keySent || (await askForKey());
    if (!hasNewKey) return { problem: KEY_NEEDED };
    if (signal.aborted) return new Promise(() => {});
  }
}

// This is not fetch(), which cannot report an upload's progress.
function sendOnce(path, body, signal, onUpload) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open(body ? "POST" : "GET", path);
    if (state.apiKey) request.setRequestHeader("X-API-Key", state.apiKey);
    request.upload.onprogress = ({ loaded, total }) => onUpload(loaded / total);
    request.onerror = () => resolve({ problem: UNREACHABLE });
    request.onload = () => resolve(outcomeOf(request, path));
    signal.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

/** A proxy in front of the service answers in its own way, and may say that its page or its empty body is JSON. */
function outcomeOf({ status, response }, path) {
  if (status === 200 && path.includes("format=html")) {
    return response.includes("<title>linecheck") ? { value: response } : { problem: NOT_THE_SERVICE };
  }
  if (status === 200 && path.includes("format=csv")) {
    return response.startsWith("<") ? { problem: NOT_THE_SERVICE } : { value: response };
  }
  const content = parsed(response);
  if (status === 200) return content && typeof content === "object" ? { value: content } : { problem: NOT_THE_SERVICE };
  const isOurs = typeof content?.detail === "string" && content.status === status;
  return { problem: isOurs ? content : { detail: `The service answered with the error ${status}.` } };
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Resolves to whether a key was given. Calls that wait at the same time share one prompt. */
function askForKey() {
  if (!state.keyPrompt) update({ keyPrompt: { ...Promise.withResolvers(), wasRefused: Boolean(state.apiKey) } });
  return state.keyPrompt.promise;
}

/** A header can carry only these characters, so no other can be part of a key. */
export const strayCharacterIn = (key) => key.match(/[^\x20-\x7e]/u)?.[0];

export function answerKeyPrompt(apiKey) {
  state.keyPrompt?.resolve(Boolean(apiKey));
  update({ apiKey, keyPrompt: null });
}
