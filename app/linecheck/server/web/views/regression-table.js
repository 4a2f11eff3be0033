// One model or several as a table for a paper, to be pasted into Word, Markdown or LaTeX.

import { Answered, Button, Dialog, Table, copy, saveFile } from "../parts/basics.js";
import { Tick } from "../parts/fields.js";
import { useAnswer } from "../state/answers.js";
import * as questions from "../state/questions.js";
import { html, useState } from "../vendor/htm-preact.js";

const FORMATS = {
  html: { name: "Word", ending: "html" },
  markdown: { name: "Markdown", ending: "md" },
  latex: { name: "LaTeX", ending: "tex" },
};

/** `attempt` gives the reading and the options, and `attempts` the models. */
export function CopyTable({ isStale, ...models }) {
  const [isOpen, setOpen] = useState(false);
  return html`
    <${Button} class="small" disabled=${isStale} onClick=${() => setOpen(true)}>Copy table<//>
    ${isOpen && html`<${TableDialog} ...${models} onClose=${() => setOpen(false)} />`}
  `;
}

function TableDialog({ work, attempt, attempts, onClose }) {
  const [isStandardized, setStandardized] = useState(false);
  const [outcome, setOutcome] = useState("");
  const answer = useAnswer(questions.regressionTable(work, attempt, attempts, isStandardized));

  const found = (table) => {
    const take = async (format, { name, ending }) => {
      // A program that takes no HTML gets the Markdown.
      const isCopied = await (format === "html" ? copy(table.markdown, table.html) : copy(table[format]));
      if (!isCopied) saveFile(`table.${ending}`, format === "html" ? `\ufeff${table.html}` : table[format]);
      setOutcome(isCopied ? `Copied for ${name}.` : "The browser refused the clipboard, so it was saved as a file.");
    };
    const button = ([format, about]) =>
      html`<${Button} class="small" onClick=${() => take(format, about)}>Copy for ${about.name}<//>`;
    const columns = [
      { heading: html`<span class="unseen">Term</span>`, cell: (row) => row.label },
      ...table.headings.map((heading, i) => ({ heading, cell: (row) => row.cells[i] })),
    ];
    return html`
      <div class="row">${Object.entries(FORMATS).map(button)}<span class="quiet" role="status">${outcome}</span></div>
      <${Table} label="The table for a paper" columns=${columns} rows=${table.rows} />
      ${table.footnotes.map((footnote) => html`<p class="quiet">${footnote}</p>`)}
    `;
  };
  const standardize = (isTicked) => {
    setStandardized(isTicked);
    setOutcome("");
  };
  return html`
    <${Dialog} title="A table for a paper" onClose=${onClose}>
      <${Tick} isTicked=${isStandardized} onTick=${standardize}>Standardized coefficients<//>
      <${Answered} answer=${answer}>${found}<//>
    <//>
  `;
}
