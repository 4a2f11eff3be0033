// The small pieces that every view is made of. Text only ever enters the page as text, never as markup.

import { html, useLayoutEffect, useRef, useState } from "../vendor/htm-preact.js";
import { Problem } from "./advice.js";

const STATUS_WORDS = { pass: "Pass", warn: "Warn", fail: "Fail", not_assessed: "Not assessed" };

export const Badge = ({ status, children }) =>
  html`<span class="badge ${status}">${children ?? STATUS_WORDS[status]}</span>`;

export const Button = (properties) => html`<button type="button" ...${properties} />`;

export const Card = ({ title, tools, children, ...properties }) => html`
  <section class="card" ...${properties}>
    <div class="heading"><h2>${title}</h2>${tools}</div>
    ${children}
  </section>
`;

export const Fold = ({ title, children, ...properties }) =>
  html`<details ...${properties}><summary>${title}</summary>${children}</details>`;

export const Bullets = ({ lines }) => lines.length > 0 && html`<ul>${lines.map((line) => html`<li>${line}</li>`)}</ul>`;

/** Lets a long name such as `flipper_length_mm:sex` wrap where its parts meet, and not in the middle of a word. */
export const breakable = (text) =>
  typeof text === "string"
    ? text.split(/(?<=[_:])(?=\w{3})/).flatMap((part, i) => (i ? [html`<wbr />`, part] : [part]))
    : text;

/** A region that scrolls sideways, and says so while part of it is out of sight. */
export function Scroll({ label, children, ...properties }) {
  const region = useRef();
  const [overflows, setOverflows] = useState(false);
  useLayoutEffect(() => {
    const element = region.current;
    const watcher = new ResizeObserver(() => setOverflows(element.scrollWidth > element.clientWidth + 1));
    watcher.observe(element);
    watcher.observe(element.firstElementChild);
    return () => watcher.disconnect();
  }, []);
  return html`
    ${overflows && html`<p class="quiet scroll-cue" aria-hidden="true">Scroll sideways for more →</p>`}
    <div class="scroll" role="region" aria-label=${label} tabindex="0" ref=${region} ...${properties}>${children}</div>
  `;
}

/** `columns` are `{heading, cell, class}`, where `cell` draws one of the `rows`. The first column names the row. */
export function Table({ label, columns, rows, above }) {
  const [first, ...others] = columns.filter(Boolean);
  const heading = (column) => html`<th scope="col" class=${column.class}>${column.heading}</th>`;
  const line = (row, i) => html`
    <tr>
      <th scope="row">${breakable(first.cell(row, i))}</th>
      ${others.map((column) => html`<td class=${column.class}>${column.cell(row, i)}</td>`)}
    </tr>
  `;
  return html`
    <${Scroll} label=${label}>
      <table>
        <thead>${above}<tr>${[first, ...others].map(heading)}</tr></thead>
        <tbody>${rows.map(line)}</tbody>
      </table>
    <//>
  `;
}

/** Draws an answer's value with the function that is its child; until then, the wait or what went wrong. */
export function Answered({ answer, children: draw }) {
  if (answer.value) return draw(answer.value);
  if (answer.isWaiting) return html`<p class="quiet waiting">${answer.doing ?? "Working"}…</p>`;
  if (answer.problem?.isCancelled) {
    return html`<p class="row quiet">This was cancelled. <${Button} onClick=${answer.retry}>Try again<//></p>`;
  }
  // A request that was found wrong would be found wrong again.
  const mayPass = answer.problem?.status !== 422;
  return html`
    <${Problem} problem=${answer.problem}>${mayPass && html`<${Button} onClick=${answer.retry}>Try again<//>`}<//>
  `;
}

/** A modal dialog, open for as long as it is drawn. */
export function Dialog({ title, onClose, children, ...properties }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    // Closing it, and not just removing it, gives the focus back to where it was.
    return () => element.close();
  }, []);
  return html`
    <dialog ref=${dialog} aria-label=${title} oncancel=${onClose} ...${properties}>
      <h2>${title}</h2>
      ${children}
      <${Button} class="link close" onClick=${onClose}>Close<//>
    </dialog>
  `;
}

/** The value, or while there is none the last that there was. */
export function useLatest(value) {
  const latest = useRef();
  latest.current = value ?? latest.current;
  return latest.current;
}

export function saveFile(name, content) {
  const link = Object.assign(document.createElement("a"), { download: name.replace(/[\\/:*?"<>|]/g, "-") });
  link.href = URL.createObjectURL(new Blob([content]));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Resolves to whether it worked. The clipboard is missing on plain HTTP, and may be refused. */
export async function copy(text, asHtml) {
  const forms = { "text/plain": text, ...(asHtml && { "text/html": asHtml }) };
  const blobs = Object.entries(forms).map(([type, content]) => [type, new Blob([content], { type })]);
  try {
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    return true;
  } catch {
    return false;
  }
}
