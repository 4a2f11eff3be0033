// Where the data come from: a file, pasted cells or an example. All are read by /v1/tables.

import { action, call, cancelAll } from "./api.js";
import { $, fill, h, option, quiet } from "./dom.js";

const SEPARATORS = { ",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces", "|": "bars" };

/** `onLoad` gets {table, file, fields, example}. */
export function setUpSources(onLoad) {
  let current;

  const read = action(async () => {
    const source = current;
    const fields = [...new FormData($("#reading-form"))].filter(([, value]) => value);
    const form = new FormData();
    for (const [name, value] of [["file", source.content], ...fields]) form.append(name, value);
    $("#reading").hidden = Boolean(source.example);
    const table = await call("Reading", "v1/tables", form);
    if (!table) return;
    describe(source, table);
    await onLoad({ table, file: source.file, fields, example: source.example });
  });

  function load(source) {
    current = source;
    $("#reading-form").reset();
    fill("[name=sheet]", option("The first with a table", ""));
    $("#reading").open = false;
    return read();
  }

  const loadFile = (file) => file && load({ name: file.name, content: file, file });
  $("#file").onchange = ({ target }) => loadFile(target.files[0])?.then(() => (target.value = ""));
  $("#reading-form").onchange = read;
  $("#reading-form").onsubmit = (event) => event.preventDefault();
  $("#paste-form").onsubmit = (event) => {
    event.preventDefault();
    load({ name: "Pasted rows", content: new Blob([$("#paste").value]) });
  };
  document.ondragover = document.ondragleave = document.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("#drop").classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") loadFile(event.dataTransfer.files[0]);
  };
  $("#change").onclick = () => {
    cancelAll();
    showScreen("start");
    $("#reading").hidden = true;
    $("#file").focus();
  };
  showScreen("start");
  return action(() => listExamples(load))();
}

async function listExamples(load) {
  const { examples } = await call("Loading", "v1/examples");
  const open = action(async (about) => {
    const request = await call("Loading", `v1/examples/${about.name}`);
    if (!request) return;
    const columns = Object.entries(request.data).map(([name, cells]) => [name, ...cells]);
    const text = columns[0].map((_, i) => columns.map((cells) => cells[i] ?? "").join("\t")).join("\n");
    await load({ name: about.title, content: new Blob([text]), example: { ...about, request } });
  });
  const tile = (about) =>
    h("button", { type: "button", onclick: () => open(about) }, h("strong", null, about.title), h("span", { className: "quiet" }, about.teaches));
  fill("#examples", examples.map(tile));
}

function showScreen(name) {
  $("#start").hidden = name !== "start";
  $("#work").hidden = name !== "work";
  $(`#reading-at-${name}`).append($("#reading"));
}

function describe(source, { rows, columns, file }) {
  showScreen("work");
  $("#source-name").textContent = source.name;
  const size = `${rows.toLocaleString("en")} rows, ${columns.length} columns.`;
  const troubles = columns.filter((column) => column.problem).slice(0, 3);
  fill("#source-about", size, source.example && quiet(source.example.source), troubles.map((column) => quiet(column.problem)));
  const facts = [
    file.sheet && `sheet ${file.sheet}`,
    file.encoding,
    file.delimiter && `${SEPARATORS[file.delimiter]} between cells`,
    file.decimal === "," && "decimal commas",
    file.date_order && `${file.date_order === "dmy" ? "day" : "month"} first`,
    file.skip_rows && `header in row ${file.skip_rows + 1}`,
  ];
  fill("#reading-notes", [`Read as ${[file.format, ...facts].filter(Boolean).join(", ")}.`, ...file.notes].join(" "));
  fill("[name=sheet]", (file.sheets ?? []).map((sheet) => option(sheet)));
  $("[name=sheet]").value = file.sheet;
  $("[name=sheet]").parentElement.hidden = !file.sheets;
}
