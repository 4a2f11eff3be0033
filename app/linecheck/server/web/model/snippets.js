// The same request as a curl command, in Python and in R. Each takes `{endpoint, fileName, fields}`,
// and where it calls the service `url` and `needsKey`. The key itself is never written out.

import { asFormField } from "../state/answers.js";
import { isSet } from "./settings.js";

const formFields = ({ fields }) =>
  Object.entries(fields)
    .filter(([, value]) => isSet(value))
    .map(([name, value]) => [name, asFormField(value)]);

const inShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function curl(request) {
  const lines = [
    `curl ${inShell(request.url)}`,
    request.needsKey && '-H "X-API-Key: $LINECHECK_KEY"',
    `-F ${inShell(`file=@"${request.fileName.replace(/["\\]/g, "\\$&")}"`)}`,
    ...formFields(request).map(([name, value]) => `--form-string ${inShell(`${name}=${value}`)}`),
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

function inPython(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (value === null) return "None";
  if (Array.isArray(value)) return `[${value.map(inPython).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${inPython(key)}: ${inPython(item)}`);
  return `{${entries.join(", ")}}`;
}

function python({ endpoint, fileName, fields: { model, predictions, options, ...others } }) {
  const { formula, ...keywords } = { ...others, ...model, ...predictions, ...options };
  const lines = [
    inPython(fileName),
    ...(formula ? [inPython(formula)] : []),
    ...Object.entries(keywords).map(([name, value]) => `${name}=${inPython(value)}`),
  ];
  const call = [`report = linecheck.${endpoint}(`, ...lines.map((line) => `    ${line},`), ")"];
  return ["import linecheck", "", ...call, "print(report)"].join("\n");
}

// Single quotes leave the JSON inside readable.
const inR = (text) => `'${text.replace(/['\\]/g, "\\$&")}'`;

function r(request) {
  const fields = formFields(request).map(([name, value]) => `${name} = ${inR(value)}`);
  const lines = [
    "answer <- httr::POST(",
    `  ${inR(request.url)},`,
    request.needsKey && "  httr::add_headers('X-API-Key' = Sys.getenv('LINECHECK_KEY')),",
    "  body = list(",
    [`file = httr::upload_file(${inR(request.fileName)})`, ...fields].map((field) => `    ${field}`).join(",\n"),
    "  )",
    ")",
    "report <- jsonlite::fromJSON(httr::content(httr::stop_for_status(answer), 'text', encoding = 'UTF-8'))",
    request.endpoint === "batch" ? "cat(report$summary$text)" : "cat(report$verdict$summary)",
  ];
  return lines.filter(Boolean).join("\n");
}

export const SNIPPETS = { curl, Python: python, R: r };
