// Calls to the public API, with progress, and their errors beside the field at fault.

import { $ } from "./dom.js";

const SHOW_PROGRESS_AFTER_MS = 250;
const running = new Map();

export class Refusal extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/** A new call with the same `doing` cancels the last. Resolves to null if cancelled. */
export function call(doing, path, body, responseType = "json") {
  running.get(doing)?.request.abort();
  // Not fetch(), which cannot report an upload's progress.
  const request = new XMLHttpRequest();
  const job = { request, started: Date.now(), sent: null };
  running.set(doing, job);
  request.open(body ? "POST" : "GET", path);
  if ($("#key").value) request.setRequestHeader("X-API-Key", $("#key").value);
  if (body && !(body instanceof FormData)) request.setRequestHeader("Content-Type", "application/json");
  request.upload.onprogress = (event) => (job.sent = event.loaded < event.total ? event.loaded / event.total : null);
  const answered = new Promise((resolve, reject) => {
    request.onabort = () => resolve(null);
    request.onerror = () => reject(new Refusal({ detail: "The service cannot be reached. Try again." }));
    request.onload = () => {
      if (request.status === 200) return resolve(responseType === "json" ? JSON.parse(request.response) : request.response);
      const isProblem = request.getResponseHeader("Content-Type")?.includes("problem+json");
      reject(new Refusal(isProblem ? JSON.parse(request.response) : { detail: `The service answered ${request.status}.` }));
    };
  });
  request.send(body instanceof FormData ? body : JSON.stringify(body));
  showProgress();
  return answered.finally(() => running.get(doing) === job && running.delete(doing));
}

export const cancel = (doing) => running.get(doing)?.request.abort();
export const cancelAll = () => running.forEach((job) => job.request.abort());

let timer;
function showProgress() {
  clearTimeout(timer);
  const [doing, job] = [...running][0] ?? [];
  const waited = job ? Date.now() - job.started : 0;
  $("#progress").hidden = waited < SHOW_PROGRESS_AFTER_MS;
  if (!job) return;
  if (job.sent === null) $("#progress progress").removeAttribute("value");
  else $("#progress progress").value = job.sent;
  const text = `${job.sent === null ? doing : "Sending"}…${waited > 2000 ? ` ${Math.round(waited / 1000)} s` : ""}`;
  if ($("#progress span").textContent !== text) $("#progress span").textContent = text;
  timer = setTimeout(showProgress, 100);
}

/** Runs a user's action, clearing old errors first and showing any new one. */
export function action(work) {
  return async (...parameters) => {
    for (const place of document.querySelectorAll("[data-error]")) place.textContent = "";
    for (const field of document.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
    try {
      await work(...parameters);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showProblem(error.problem);
      $("#key-form").onsubmit = (event) => {
        event.preventDefault();
        $("#key-form").hidden = true;
        action(work)(...parameters);
      };
    }
  };
}

function showProblem(problem) {
  const pointer = problem.errors?.[0]?.pointer;
  const own = [...document.querySelectorAll("[data-error]")].find((place) => place.dataset.error === pointer);
  const place = own?.closest("main:not([hidden])") ? own : $($("#work").hidden ? '[data-error="/file"]' : '[data-error=""]');
  place.textContent = problem.detail;
  place.closest("details")?.setAttribute("open", "");
  const field = place.previousElementSibling.matches("label") && place.previousElementSibling.control;
  if (field) field.setAttribute("aria-invalid", "true");
  place.scrollIntoView({ block: "nearest" });
  if (problem.status === 401) $("#key-form").hidden = false;
  (problem.status === 401 ? $("#key") : field || null)?.focus();
}

$("#progress button").onclick = cancelAll;
