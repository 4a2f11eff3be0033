// The frame of the page: its header, and either the start screen or one work.

import { Button, Dialog } from "../parts/basics.js";
import { answersAwaited, cancelAll } from "../state/answers.js";
import { answerKeyPrompt, strayCharacterIn } from "../state/http.js";
import { openFile } from "../state/sources.js";
import { chooseTheme, openWorks, state } from "../state/store.js";
import { html, useEffect, useLayoutEffect, useState } from "../vendor/htm-preact.js";
import { Start } from "./start.js";
import { Workspace } from "./workspace.js";

const SECONDS_BEFORE_COUNTING = 2;

export function App() {
  const work = openWorks().find(({ id }) => id === state.workId);
  const isDragging = useDroppedFiles();
  useEffect(() => {
    document.title = work ? `${work.title} · linecheck` : "linecheck: can you trust this regression?";
  }, [work?.title]);
  return html`
    <header>
      <a class="brand" href="#"><img src="web/icon.svg" alt="" width="26" height="26" />linecheck</a>
      <div id="progress" role="status"><${Progress} /></div>
      <div class="row"><${ThemeButton} /><a href="docs" target="_blank">API reference</a></div>
    </header>
    ${work ? html`<${Workspace} key=${work.id} work=${work} view=${state.view} />` : html`<${Start} />`}
    ${state.keyPrompt && html`<${KeyDialog} wasRefused=${state.keyPrompt.wasRefused} />`}
    ${isDragging && html`<div class="drop-anywhere">Drop the file to open it</div>`}
  `;
}

/** Opens a file dropped anywhere on the page. Returns whether one is being dragged over it. */
function useDroppedFiles() {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    document.ondragover =
      document.ondragleave =
      document.ondrop =
        (event) => {
          if (!event.dataTransfer.types.includes("Files")) return;
          event.preventDefault();
          setDragging(event.type === "dragover");
          if (event.type === "drop") openFile(event.dataTransfer.files[0]);
        };
  }, []);
  return isDragging;
}

function Progress() {
  const [oldest] = answersAwaited();
  const [, tick] = useState();
  useEffect(() => {
    const timer = oldest && setInterval(() => tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [Boolean(oldest)]);
  if (!oldest) return null;
  const seconds = Math.round((Date.now() - oldest.since) / 1000);
  const isSending = oldest.shareSent < 1;
  return html`
    <div class="row waiting">
      <progress key=${isSending} aria-hidden="true" ...${isSending && { value: oldest.shareSent }} />
      <span>${isSending ? "Sending" : oldest.doing}…</span>
      <span aria-hidden="true">${seconds >= SECONDS_BEFORE_COUNTING && `${seconds} s`}</span>
      <${Button} class="link" onClick=${cancelAll}>Cancel<//>
    </div>
  `;
}

function ThemeButton() {
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = state.theme ?? "system";
  }, [state.theme]);
  const toggle = () => chooseTheme(isDark ? "light" : "dark");
  return html`
    <${Button} class="link theme" aria-label="Dark theme" aria-pressed=${String(isDark)} onClick=${toggle}>◐<//>
  `;
}

function KeyDialog({ wasRefused }) {
  const [key, setKey] = useState("");
  const stray = strayCharacterIn(key.trim());
  const fault = stray
    ? `A key cannot hold “${stray}”. Text copied from a document often has look-alikes: try typing it.`
    : wasRefused && !key && "The service refused that key. Check it and try again.";
  const submit = (event) => {
    event.preventDefault();
    if (!stray) answerKeyPrompt(key.trim());
  };
  return html`
    <${Dialog} title="This service needs an API key" class="narrow" onClose=${() => answerKeyPrompt("")}>
      <form onSubmit=${submit}>
        <div class="field">
          <label>
            <span>API key</span>
            <input type="password" required autocomplete="off" onInput=${({ target }) => setKey(target.value)} />
          </label>
        </div>
        ${fault && html`<div class="problem" role="alert">${fault}</div>`}
        <p><button class="primary">Use this key</button></p>
      </form>
    <//>
  `;
}
