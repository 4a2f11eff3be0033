// The start screen: bring a table, go back to one, or open an example.

import { Problem } from "../parts/advice.js";
import { Answered, Button } from "../parts/basics.js";
import { count } from "../parts/words.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { openExample, openFile, openPastedRows } from "../state/sources.js";
import { addressOf, changePasted, state } from "../state/store.js";
import { bringBack, discardWork } from "../state/work.js";
import { html, useState } from "../vendor/htm-preact.js";

export function Start() {
  const paste = (event) => {
    event.preventDefault();
    openPastedRows(state.pasted);
  };
  return html`
    <main id="start">
      <h1>Can you trust this regression?</h1>
      <p class="lead">
        Bring a table. linecheck fits your model, checks it, and tells you what to repair first; or it judges
        predictions that you made elsewhere. The service stores nothing.
      </p>
      <div class="tiles">
        <label id="drop" class="card">
          <input id="file" type="file" class="unseen" onChange=${({ target }) => openFile(target.files[0])} />
          <strong>Drop a file here, or choose one</strong>
          <span class="quiet">CSV, Excel, Parquet, SPSS or Stata</span>
        </label>
        <form class="card" onSubmit=${paste}>
          <label for="paste"><strong>Or paste from a spreadsheet</strong></label>
          <textarea
            id="paste"
            rows="3"
            placeholder="With the column names in the first row"
            required
            value=${state.pasted}
            onInput=${({ target }) => changePasted(target.value)}
          />
          <button>Use these rows</button>
        </form>
      </div>
      ${state.works.length > 0 && html`<${OpenWorks} />`}
      <${Examples} />
    </main>
  `;
}

function OpenWorks() {
  const line = (work) => html`
    <li key=${work.id} class="card">
      <a href=${addressOf(work, work.shown || work.isJudging ? "result" : "data")}>${work.title}</a>
      <span class="quiet">${count(work.attempts.length, "model")}</span>
      <${Button} class="link" aria-label="Discard ${work.title}" onClick=${() => discardWork(work)}>Discard<//>
    </li>
  `;
  // It keeps its place, so that the second press of a double click falls on nothing.
  const discarded = (work) => html`
    <li key=${work.id} class="card discarded">
      <span class="quiet" role="status">${work.title} was discarded.</span>
      <${Button} class="link" aria-label="Bring back ${work.title}" onClick=${() => bringBack(work)}>Bring it back<//>
    </li>
  `;
  return html`
    <h2>Open in this tab</h2>
    <ul id="works">${state.works.map((work) => (work.isDiscarded ? discarded(work) : line(work)))}</ul>
  `;
}

function Examples() {
  const answer = useAnswer(questions.examples());
  const [problem, setProblem] = useState(null);
  const tile = (example) => html`
    <${Button} onClick=${async () => setProblem(await openExample(example))}>
      <strong>${example.title}</strong>
      <span class="quiet">${example.teaches}</span>
    <//>
  `;
  return html`
    <h2>Or learn from an example</h2>
    <${Problem} problem=${problem} />
    <${Answered} answer=${answer}>
      ${({ examples }) => html`<div id="examples" class="tiles">${examples.map(tile)}</div>`}
    <//>
  `;
}
