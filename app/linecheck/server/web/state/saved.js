// Keeps the works in the tab's session storage, so that they outlast a reload and go when the tab is closed.
// Answers are not kept, as the same question gives the same answer. Nor is the API key.

import { onChange, openWorks, state, update } from "./store.js";
import { UNTOUCHED } from "./work.js";

// The version is part of the name, so a page never reads what another version wrote.
const PREFIX = "linecheck.v1.";
const WORKS = `${PREFIX}works`;
const PASTED = `${PREFIX}pasted`;
const THEME = `${PREFIX}theme`;
// Browsers give a tab about five million characters, and base64 takes four for every three bytes.
export const LARGEST_FILE_BYTES = 3_500_000;

const fileKey = (work) => `${PREFIX}file.${work.id}`;

/** By the id of its work, whether each file could be stored. */
const storedFiles = new Map();
let isAllStored = true;

export const outlastsReload = (work) => storedFiles.get(work.id) !== false;

export function restore() {
  const works = JSON.parse(read(WORKS) ?? "[]").map((work) => {
    storedFiles.set(work.id, true);
    const bytes = Uint8Array.from(atob(read(fileKey(work))), (character) => character.charCodeAt(0));
    return { ...UNTOUCHED, ...work, file: { ...work.file, bytes }, checking: null };
  });
  update({ works, theme: read(THEME), pasted: read(PASTED) ?? "" });
}

export function keepSaved() {
  let saved = state;
  onChange(() => {
    if (state.works !== saved.works) saveWorks(openWorks());
    if (state.pasted !== saved.pasted && !write(PASTED, state.pasted || null)) write(PASTED, null);
    if (state.theme !== saved.theme) write(THEME, state.theme);
    saved = state;
  });
  // What could not be stored would be lost, so the browser asks first.
  addEventListener("beforeunload", (event) => isAllStored || event.preventDefault());
}

function saveWorks(works) {
  for (const id of storedFiles.keys()) {
    if (works.some((work) => work.id === id)) continue;
    write(fileKey({ id }), null);
    storedFiles.delete(id);
  }
  for (const work of works.filter(({ id }) => !storedFiles.has(id))) {
    const { bytes } = work.file;
    storedFiles.set(work.id, bytes.length <= LARGEST_FILE_BYTES && write(fileKey(work), asBase64(bytes)));
  }
  const stored = works.filter((work) => storedFiles.get(work.id));
  const text = JSON.stringify(stored.map((work) => ({ ...work, file: { name: work.file.name } })));
  isAllStored = write(WORKS, text) && stored.length === works.length;
}

const asBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

// Storage throws when it is full, and when the user has turned it off.
function read(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

function write(key, text) {
  try {
    if (text === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}
