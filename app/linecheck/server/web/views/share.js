// Taking the work away: as a report, or as code that asks the same question.

import { SNIPPETS } from "../model/snippets.js";
import { Problem } from "../parts/advice.js";
import { Button, Dialog, saveFile } from "../parts/basics.js";
import { ask, forget } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { state } from "../state/store.js";
import { html, useState } from "../vendor/htm-preact.js";

/** Nothing can be taken while the form holds another model, as it would not be the one that the user has in mind. */
export function Share({ work, attempt, isStale }) {
  const [copied, setCopied] = useState(null);
  const [problem, setProblem] = useState(null);

  const download = async () => {
    const asked = questions.report(work, attempt);
    const answer = await ask(asked);
    // A report carries the day on which it was made.
    forget((key) => key === asked.key);
    setProblem(answer.problem?.isCancelled ? null : answer.problem);
    if (answer.value) saveFile(`${work.file.name.replace(/\.[^.]*$/, "")}-model-${attempt.number}.html`, answer.value);
  };
  const copy = async (language) => {
    const url = new URL("v1/diagnose/file", location).href;
    const code = SNIPPETS[language]({ ...attempt, fileName: work.file.name, url, needsKey: Boolean(state.apiKey) });
    // The clipboard is missing on plain HTTP, and may be refused.
    const isOnClipboard = await navigator.clipboard?.writeText(code).then(
      () => true,
      () => false,
    );
    setCopied({ language, code, isOnClipboard });
  };
  const copyButton = (language) => html`
    <${Button} class="link" aria-label="Copy as ${language}" disabled=${isStale} onClick=${() => copy(language)}>
      ${language}
    <//>
  `;
  return html`
    <div class="row share">
      <span class="quiet" aria-hidden="true">Copy as</span>
      ${Object.keys(SNIPPETS).map(copyButton)}
      <${Button} disabled=${isStale} onClick=${download}>Download report<//>
    </div>
    <${Problem} problem=${problem} />
    ${copied && html`<${Code} ...${copied} file=${work.file} onClose=${() => setCopied(null)} />`}
  `;
}

const Code = ({ language, code, isOnClipboard, file, onClose }) => html`
  <${Dialog} title=${isOnClipboard ? "Copied to the clipboard" : "Copy this code"} onClose=${onClose}>
    <textarea
      class="code"
      rows=${code.split("\n").length + 2}
      readonly
      aria-label="The request in ${language}"
      value=${code}
      onFocus=${({ target }) => target.select()}
    />
    <p class="row">
      <span class="quiet">Run it in the folder that holds ${file.name}.</span>
      <${Button} class="link" onClick=${() => saveFile(file.name, file.bytes)}>Save that file<//>
    </p>
  <//>
`;
