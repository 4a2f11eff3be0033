// Taking the work away: as a curl command, or as a report file.

import { action, call } from "./api.js";
import { $, button, h } from "./dom.js";

const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const withoutDefaults = (part) => Object.fromEntries(Object.entries(part).filter(([, value]) => value && value.length !== 0 && value !== "auto"));

export const shareButtons = (source, request) => [
  button("Copy as curl", () => showCurl(curlCommand(source, request))),
  button("Download report", action(() => download(request))),
];

function curlCommand({ file, fields }, { data, model, options }) {
  const parts = { model: withoutDefaults(model), options: withoutDefaults(options) };
  const start = (path) => `curl ${shellQuoted(new URL(path, location).href)}${$("#key").value && ' -H "X-API-Key: $LINECHECK_KEY"'}`;
  if (!file) return `${start("v1/diagnose")} --data-binary @- <<'JSON'\n${JSON.stringify({ ...parts, data })}\nJSON`;
  const form = [...fields, ...Object.entries(parts).map(([name, part]) => [name, JSON.stringify(part)])];
  const upload = `-F ${shellQuoted(`file=@"${file.name.replace(/["\\]/g, "\\$&")}"`)}`;
  return [start("v1/diagnose/file"), upload, ...form.map(([name, value]) => `--form-string ${shellQuoted(`${name}=${value}`)}`)].join(" \\\n  ");
}

async function showCurl(command) {
  $("#curl textarea").value = command;
  // The clipboard is missing on plain HTTP, and may be refused.
  const isCopied = await navigator.clipboard?.writeText(command).then(() => true, () => false);
  $("#curl-title").textContent = isCopied ? "Copied to the clipboard" : "Copy this command";
  $("#curl").showModal();
  $("#curl textarea").select();
}

async function download(request) {
  const html = await call("Writing the report", "v1/diagnose?format=html", request, "text");
  if (!html) return;
  const href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  h("a", { href, download: "linecheck-report.html" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
