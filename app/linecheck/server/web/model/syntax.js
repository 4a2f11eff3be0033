// Just enough of R's formula syntax to change one part of a formula and leave the rest as it was typed.
// The service is the judge of what a formula means: text that is not understood here is passed on untouched.

const TOKEN = /`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\p{L}\p{M}\p{N}_.]+|\*\*|\|\||\S/gu;
const PLAIN_NAME = /^\p{L}[\p{L}\p{N}_.]*$/u;
const RESERVED = new Set(["TRUE", "FALSE", "True", "False", "NA", "NaN", "Inf", "NULL"]);

export function quoted(name) {
  return PLAIN_NAME.test(name) && !RESERVED.has(name) ? name : `\`${name.replace(/[\\`]/g, "\\$&")}\``;
}

const unquoted = (token) => (token.startsWith("`") ? token.slice(1, -1).replace(/\\(.)/g, "$1") : token);

const tokensOf = (text) => text.match(TOKEN) ?? [];

export const isSameText = (one, other) => tokensOf(one).join(" ") === tokensOf(other).join(" ");

/** The names in some text that are neither a function's nor an argument's. */
export function namesIn(text) {
  const tokens = tokensOf(text);
  const isArgument = (i) => tokens[i + 1] === "=" && tokens[i + 2] !== "=";
  return tokens.filter((_, i) => tokens[i + 1] !== "(" && !isArgument(i)).map(unquoted);
}

export const renamed = (text, name, newName) =>
  text.replace(TOKEN, (token, at) =>
    unquoted(token) === name && text[at + token.length] !== "(" ? quoted(newName) : token,
  );

/** Cuts text at the operators outside any brackets. Each piece is `{operator, text}`, with the operator before it. */
export function split(text, ...operators) {
  const pieces = [];
  let [depth, start, operator] = [0, 0, ""];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    depth += (token === "(") - (token === ")");
    if (depth > 0 || !operators.includes(token)) continue;
    pieces.push({ operator, text: text.slice(start, index).trim() });
    [start, operator] = [index + token.length, token];
  }
  return [...pieces, { operator, text: text.slice(start).trim() }];
}

/** The terms of a sum. One that is taken away keeps its minus sign. */
export function termsOf(sum) {
  const pieces = split(sum, "+", "-").filter(({ text }) => text);
  return pieces.map(({ operator, text }) => (operator === "-" ? `- ${text}` : text));
}

export const sumOf = (terms) => terms.map((term, i) => (i && !term.startsWith("-") ? `+ ${term}` : term)).join(" ");

/** `(x | g)` as `{slopes, bar, group}`; null for any other term. */
export function randomTerm(term) {
  const [left, right] = split(term.match(/^\((.*)\)$/s)?.[1] ?? "", "|", "||");
  return right ? { slopes: left.text, bar: right.operator, group: right.text } : null;
}

/**
 * A sum with each of its variables, such as `log(x)`, put through `replace`. A variable replaced by "" is dropped,
 * and so is any interaction that needs it.
 */
export function mapVariables(sum, replace) {
  const terms = termsOf(sum).map((term) => {
    const [, sign, text] = term.match(/^(- )?(.*)$/s);
    const replaced = mapTerm(text, replace);
    return replaced && `${sign ?? ""}${replaced}`;
  });
  return sumOf([...new Set(terms)].filter(Boolean));
}

function mapTerm(term, replace) {
  const mapPieces = (operator) => split(term, operator).map(({ text }) => mapTerm(text, replace));
  if (split(term, "*").length > 1) return mapPieces("*").filter(Boolean).join(" * ");
  if (split(term, ":").length > 1) {
    const variables = mapPieces(":");
    return variables.every(Boolean) ? variables.join(":") : "";
  }
  const random = randomTerm(term);
  if (random) return `(${mapVariables(random.slopes, replace) || "1"} ${random.bar} ${random.group})`;
  const [, bracketed, power = ""] = (split(term, "/").length === 1 && term.match(/^\((.*)\)(\s*\^\s*\d+)?$/s)) || [];
  if (bracketed === undefined) return replace(term);
  const inner = mapVariables(bracketed, replace);
  return inner && `(${inner})${power}`;
}

export function variablesOf(sum) {
  const variables = [];
  mapVariables(sum, (variable) => variables.push(variable) && variable);
  return variables;
}
