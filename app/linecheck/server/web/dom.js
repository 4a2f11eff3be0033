// Building blocks. Text only ever enters the page as text nodes.

export const $ = (selector) => document.querySelector(selector);

export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...present(children));
  return element;
}

export const fill = (selector, ...children) => $(selector).replaceChildren(...present(children));

const present = (children) => children.flat(3).filter((child) => child || child === 0);

export const button = (text, onclick, className = "") => h("button", { type: "button", className, onclick }, text);
export const quiet = (...children) => h("p", { className: "quiet" }, children);
export const card = (...children) => h("section", { className: "card" }, children);
export const option = (text, value = text) => h("option", { value }, text);

const STATUS_WORDS = { pass: "Pass", warn: "Warn", fail: "Fail", not_assessed: "Not assessed" };
export const badge = (status) => h("span", { className: `badge ${status}` }, STATUS_WORDS[status]);

export const CHECK_TITLES = {
  linearity: "Linearity",
  independence: "Independence",
  equal_variance: "Equal variance",
  normality: "Normality",
  influence: "Influence",
  collinearity: "Collinearity",
  data_quality: "Data quality",
};

export function figure(value, digits = 4) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return value.toExponential(digits - 2);
  return value.toLocaleString("en", size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits });
}

export const pValue = (p) => (p !== null && p < 1e-4 ? "<0.0001" : figure(p, 2));

export function table(headRows, rows) {
  return h("div", { className: "scroll", tabIndex: 0 }, h("table", null, h("thead", null, headRows), h("tbody", null, rows)));
}
