// Which table this is, and all that was guessed or left out in reading it.

import { DELIMITERS, readingPhrases } from "../model/settings.js";
import { Answered, Bullets, Button, Fold, useLatest } from "../parts/basics.js";
import { Choice, Entry, wholeNumber } from "../parts/fields.js";
import { RemovableChip } from "../parts/model-name.js";
import { count } from "../parts/words.js";
import { LARGEST_FILE_BYTES, outlastsReload } from "../state/saved.js";
import { editPastedRows } from "../state/sources.js";
import { changeReading, changeSheet } from "../state/work.js";
import { html } from "../vendor/htm-preact.js";

const NOTES_IN_VIEW = 3;
const SETTINGS = {
  decimal: { label: "Decimal mark", choices: { ".": "Point", ",": "Comma" } },
  date_order: { label: "Dates", choices: { dmy: "Day first", mdy: "Month first" } },
  delimiter: { label: "Separator", choices: DELIMITERS },
  encoding: { label: "Encoding", choices: { "utf-8": "UTF-8", "utf-16": "UTF-16", "windows-1252": "Windows" } },
};
const NOT_KEPT =
  "This table and its models will not outlast a reload, as the browser keeps only about " +
  `${LARGEST_FILE_BYTES / 1e6} MB of files. Download any report that you want to keep.`;
const ONLY_FOR_TEXT = ["delimiter", "encoding"];

export function Source({ work, reading, table }) {
  const sheets = useLatest(reading.value?.file.sheets ?? reading.problem?.sheets);
  // The sheet that the service picks when none is named stays known while the file is read again.
  const defaultSheet = useLatest(work.reading.sheet ? undefined : reading.value?.file.sheet);
  const sheet = work.reading.sheet ?? defaultSheet ?? null;
  const notes = table?.file.notes ?? [];
  const sheetChoice = html`
    <${Choice}
      label="Sheet"
      name="/sheet"
      value=${sheet}
      choices=${[sheet === null && [null, "Choose a sheet"], ...(sheets ?? [])]}
      onChoose=${(chosen) => changeSheet(work, sheet, chosen)}
    />
  `;
  const size = table && `${count(table.rows, "row")}, ${count(table.columns.length, "column")}.`;
  const moreNotes = notes.slice(NOTES_IN_VIEW);
  return html`
    <section id="source" class="card">
      <div class="heading"><h1 tabindex="-1">${work.title}</h1><a href="#">Other data</a></div>
      <p class="quiet">${size} ${work.about}</p>
      ${work.isPasted && html`<${Button} class="link" onClick=${() => editPastedRows(work)}>Edit the pasted rows<//>`}
      ${!outlastsReload(work) && html`<p id="unkept" class="notice warn">${NOT_KEPT}</p>`}
      ${sheets && sheetChoice}
      ${work.reading.missing_values && html`<${MissingValues} work=${work} />`}
      <div class="quiet"><${Bullets} lines=${notes.slice(0, NOTES_IN_VIEW)} /></div>
      ${
        moreNotes.length > 0 &&
        html`<${Fold} class="quiet" title=${count(moreNotes.length, "more note")}><${Bullets} lines=${moreNotes} /><//>`
      }
      ${!table && html`<div class="unless-placed"><${Answered} answer=${reading} /></div>`}
    </section>
  `;
}

function MissingValues({ work }) {
  const [phrase] = readingPhrases({ missing_values: work.reading.missing_values });
  const remove = () => changeReading(work, { missing_values: null });
  return html`<div class="row"><${RemovableChip} phrase=${phrase} onRemove=${remove} /></div>`;
}

/** Each setting names what the service worked out, so that a wrong guess can be seen. */
export function ReadingSettings({ work, file }) {
  const guessed = (name, text) => (text && !(name in work.reading) ? `${text} (worked out)` : "Work it out");
  const setting = ([name, { label, choices }]) => html`
    <${Choice}
      key=${name}
      label=${label}
      name="/${name}"
      value=${work.reading[name]}
      choices=${[[null, guessed(name, choices[file?.[name]])], ...Object.entries(choices)]}
      onChoose=${(value) => changeReading(work, { [name]: value })}
    />
  `;
  const applies = ([name]) => !ONLY_FOR_TEXT.includes(name) || (file?.format ?? "text") === "text";
  return html`
    <div id="reading" class="fields">
      ${Object.entries(SETTINGS).filter(applies).map(setting)}
      <${Entry}
        label="Rows above the header"
        name="/skip_rows"
        type="number"
        min="0"
        placeholder=${guessed("skip_rows", file && String(file.skip_rows))}
        value=${work.reading.skip_rows}
        onType=${(text) => changeReading(work, { skip_rows: wholeNumber(text) })}
      />
    </div>
  `;
}
