// Which table this is, and all that was guessed or left out in reading it.

import { Answered, Bullets, Fold, useLatest } from "../parts/basics.js";
import { Choice, Entry, wholeNumber } from "../parts/fields.js";
import { count } from "../parts/words.js";
import { changeReading } from "../state/work.js";
import { html } from "../vendor/htm-preact.js";

const NOTES_IN_VIEW = 3;
const SETTINGS = {
  decimal: { label: "Decimal mark", choices: { ".": "Point", ",": "Comma" } },
  date_order: { label: "Dates", choices: { dmy: "Day first", mdy: "Month first" } },
  delimiter: { label: "Separator", choices: { ",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Space", "|": "Bar" } },
  encoding: { label: "Encoding", choices: { "utf-8": "UTF-8", "utf-16": "UTF-16", "windows-1252": "Windows" } },
};
const ONLY_FOR_TEXT = ["delimiter", "encoding"];

export function Source({ work, reading, table }) {
  const sheets = useLatest(reading.value?.file.sheets ?? reading.problem?.sheets);
  const sheet = work.reading.sheet ?? reading.value?.file.sheet ?? null;
  const notes = table?.file.notes ?? [];
  const sheetChoice = html`
    <${Choice}
      label="Sheet"
      name="/sheet"
      value=${sheet}
      choices=${[sheet === null && [null, "Choose a sheet"], ...(sheets ?? [])]}
      onChoose=${(chosen) => changeReading(work, { sheet: chosen })}
    />
  `;
  const size = table && `${count(table.rows, "row")}, ${count(table.columns.length, "column")}.`;
  const moreNotes = notes.slice(NOTES_IN_VIEW);
  return html`
    <section id="source" class="card">
      <div class="heading"><h1 tabindex="-1">${work.title}</h1><a href="#">Other data</a></div>
      <p class="quiet">${size} ${work.about}</p>
      ${sheets && sheetChoice}
      <div class="quiet"><${Bullets} lines=${notes.slice(0, NOTES_IN_VIEW)} /></div>
      ${
        moreNotes.length > 0 &&
        html`<${Fold} class="quiet" title=${count(moreNotes.length, "more note")}><${Bullets} lines=${moreNotes} /><//>`
      }
      ${!table && html`<div class="unless-placed"><${Answered} answer=${reading} /></div>`}
    </section>
  `;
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
