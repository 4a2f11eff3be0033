// Numbers and names as the page writes them.

const NO_VALUE = "–";
const SMALLEST_PLAIN = 1e-4;
const LARGEST_PLAIN = 1e12;
const LISTS = new Intl.ListFormat("en-GB");

export function figure(value, digits = 4) {
  if (value === null || value === undefined) return NO_VALUE;
  const size = Math.abs(value);
  const isExtreme = size !== 0 && (size < SMALLEST_PLAIN || size >= LARGEST_PLAIN);
  const format = size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  const text = isExtreme ? value.toExponential(digits - 2) : value.toLocaleString("en", format);
  return text.replace(/^-/, "−");
}

export const pValue = (p) => (typeof p === "number" && p < SMALLEST_PLAIN ? "<0.0001" : figure(p, 2));

export const interval = (low, high, digits) =>
  (low ?? high ?? null) === null ? NO_VALUE : `${figure(low, digits)} to\u00a0${figure(high, digits)}`;

export const intervalHeading = (options) => `${figure(100 * (options.confidence ?? 0.95), 6)}% interval`;

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const listing = (items) => LISTS.format(items.map(String));

export const capitalised = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

/** An API name, such as `equal_variance`, as a heading. This is how the page names what it has never heard of. */
export const humanised = (name) => capitalised(name.replaceAll("_", " "));

/** A cell of the user's table, in full: no digit is rounded away, and a year gets no comma. */
export const cellText = (cell) => String(cell ?? NO_VALUE);

/** The number that was typed, or undefined. A comma is a decimal mark unless it could part thousands, as in 1,250. */
export function numberTyped(text, decimalMark) {
  const plain = text.trim().replace("−", "-");
  const isThousands = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(plain) && decimalMark !== ",";
  const number = Number(isThousands ? plain.replaceAll(",", "") : plain.replace(",", "."));
  return plain !== "" && Number.isFinite(number) ? number : undefined;
}
