// Taking the work away: as a report, or as code that asks the same question.

import { SNIPPETS } from "../model/snippets.js";
import { Problem } from "../parts/advice.js";
import { Button, Dialog, copy, saveFile } from "../parts/basics.js";
import { ask, forget } from "../state/answers.js";
import { state } from "../state/store.js";
import { html, useState } from "../vendor/htm-preact.js";

/**
 * `fields` are those of a request to `endpoint`. Each of `downloads` is `{text, asked, ending}`, where `asked` is the
 * question that gives the file. Nothing can be taken while `isStale`, as it would not be what the user has in mind.
 */
export function Share({ work, endpoint, fields, downloads, isStale = false }) {
  const [copied, setCopied] = useState(null);
  const [problem, setProblem] = useState(null);

  const download = async ({ asked, ending }) => {
    const answer = await ask(asked);
    // A report carries the day on which it was made.
    forget((key) => key === asked.key);
    setProblem(answer.problem?.isCancelled ? null : answer.problem);
    if (answer.value) saveFile(`${work.file.name.replace(/\.[^.]*$/, "")}-${ending}`, answer.value);
  };
  const copyAs = async (language) => {
    const url = new URL(`v1/${endpoint}/file`, location).href;
    const code = SNIPPETS[language]({
      endpoint,
      fields,
      fileName: work.file.name,
      url,
      needsKey: Boolean(state.apiKey),
    });
    setCopied({ language, code, isOnClipboard: await copy(code) });
  };
  const copyButton = (language) => html`
    <${Button} class="link" aria-label="Copy as ${language}" disabled=${isStale} onClick=${() => copyAs(language)}>
      ${language}
    <//>
  `;
  const downloadButton = (file) =>
    html`<${Button} class="small" disabled=${isStale} onClick=${() => download(file)}>${file.text}<//>`;
  return html`
    <div class="row share">
      <span class="quiet" aria-hidden="true">Copy as</span>
      ${Object.keys(SNIPPETS).map(copyButton)}${downloads.map(downloadButton)}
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
