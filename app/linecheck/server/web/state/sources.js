// The three ways to start a work: a file, pasted rows, or an example.

import { ask } from "./answers.js";
import * as questions from "./questions.js";
import { changePasted, goTo, openWorks } from "./store.js";
import { changePredictions, check, chooseTask, startWork } from "./work.js";

const textFile = (name, text) => ({ name, bytes: new TextEncoder().encode(text) });

export async function openFile(file) {
  // The bytes are copied now, as a browser refuses to read a file that has changed since it was chosen.
  // A folder cannot be read at all, and is reported as a file with nothing in it.
  const content = await file.arrayBuffer().catch(() => []);
  startWork({ name: file.name, bytes: new Uint8Array(content) });
}

export function openPastedRows(text) {
  startWork(textFile("pasted.txt", text), { title: "Pasted rows", isPasted: true });
}

export function editPastedRows(work) {
  changePasted(new TextDecoder().decode(work.file.bytes));
  location.hash = "";
}

/** Resolves to the problem, if the example could not be fetched. */
export async function openExample({ name, title, source }) {
  const opened = openWorks().find((work) => work.about === source && work.title === title);
  if (opened) return goTo(opened, "result");
  const { value: request, problem } = await ask(questions.example(name));
  if (problem) return problem;
  const work = startWork(textFile(`${name}.csv`, asCsv(request.data)), { title, about: source });
  if (request.predictions) {
    changePredictions(work, request.predictions);
    return chooseTask(work, true);
  }
  check(work, { model: request.model, options: request.options ?? {} });
}

function asCsv(data) {
  const quoted = (cell) => (/[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const columns = Object.entries(data).map(([name, cells]) => [name, ...cells]);
  return columns[0].map((_, row) => `${columns.map((cells) => quoted(String(cells[row] ?? ""))).join(",")}\n`).join("");
}
