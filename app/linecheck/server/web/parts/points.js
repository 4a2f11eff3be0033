// The point under the pointer or the arrow keys: its row is marked in every chart and described beside it.
// A click, a tap or Enter only pins the description. Leaving the row out takes a second, deliberate press.

import { createContext, html, useLayoutEffect, useRef, useState } from "../vendor/htm-preact.js";
import { Button } from "./basics.js";

const MOVES = { ArrowRight: ["x", 1], ArrowLeft: ["x", -1], ArrowUp: ["y", 1], ArrowDown: ["y", -1] };
const GAP = 12;

/** Gives charts the setter of `{dot, isPinned}`, which is null when no point is shown. */
export const PointContext = createContext(null);

/** The properties that make a chart's points reachable by mouse, touch and keyboard. */
export function pointHandlers(title, showPoint) {
  const dotOf = (event) => event.target.closest("[data-row]");
  const glanceAt = (dot) => showPoint((point) => (point?.isPinned ? point : dot && { dot }));
  const onKeyDown = (event) => {
    const chart = event.currentTarget;
    if (event.key === "Enter") showPoint((point) => point && { ...point, isPinned: true });
    else if (event.key in MOVES) showPoint((point) => ({ dot: nextDot(chart, point?.dot, ...MOVES[event.key]) }));
    else return;
    event.preventDefault();
  };
  return {
    tabindex: 0,
    role: "application",
    "aria-label": `${title}. The arrow keys move between rows, and Enter chooses one.`,
    onPointerOver: (event) => glanceAt(dotOf(event)),
    onPointerLeave: () => glanceAt(null),
    onBlur: () => glanceAt(null),
    onClick: (event) => showPoint(dotOf(event) && { dot: dotOf(event), isPinned: true }),
    onKeyDown,
  };
}

function nextDot(chart, current, axis, step) {
  const place = (dot) => dot.__data__.datum[axis];
  const dots = [...chart.querySelectorAll("[data-row]")].sort((one, other) => place(one) - place(other));
  return dots.at(dots.includes(current) ? (dots.indexOf(current) + step) % dots.length : Math.min(step, 0));
}

/** `describe(row, label)` gives a row's name and then its values; `onLeaveOut(row)` refits without it. */
export function LinkedPoints({ describe, onLeaveOut, children }) {
  const [point, showPoint] = useState(null);
  return html`
    <${PointContext.Provider} value=${showPoint}>${children}<//>
    <div role="status">
      ${
        point?.dot?.isConnected &&
        html`<${Tip} ...${point} describe=${describe} onLeaveOut=${onLeaveOut} onClose=${() => showPoint(null)} />`
      }
    </div>
  `;
}

function Tip({ dot, isPinned, describe, onLeaveOut, onClose }) {
  const tip = useRef();
  const { row, label } = dot.__data__.datum;
  const [name, ...values] = describe(row, label);
  const close = () => {
    onClose();
    dot.closest(".chart")?.focus({ preventScroll: true });
  };
  const leaveOut = () => {
    close();
    onLeaveOut(row);
  };
  useLayoutEffect(() => {
    placeBeside(dot, tip.current);
    tip.current.querySelector("button")?.focus({ preventScroll: true });
    const closeOnEscape = ({ key }) => key === "Escape" && (isPinned ? close() : onClose());
    addEventListener("keydown", closeOnEscape);
    return () => removeEventListener("keydown", closeOnEscape);
  }, [dot, isPinned]);
  const buttons = html`
    <div class="row">
      <${Button} onClick=${leaveOut}>Leave this row out<//>
      <${Button} onClick=${close}>Keep it<//>
    </div>
  `;
  return html`
    <div id="tip" class=${isPinned ? "pinned" : ""} ref=${tip}>
      <style>${`.chart [data-row="${Number(row)}"] { opacity: 1; fill: #111; stroke: #e8a200; }`}</style>
      <b>${name}</b>
      ${values.map((line) => html`<div>${line}</div>`)}
      ${isPinned && buttons}
    </div>
  `;
}

/** Below the dot, or above it near the foot of the screen: never under the finger that has just tapped it. */
function placeBeside(dot, tip) {
  const { left, top, bottom } = dot.getBoundingClientRect();
  const fitsBelow = bottom + GAP + tip.offsetHeight < innerHeight;
  tip.style.left = `${scrollX + Math.max(Math.min(left, innerWidth - tip.offsetWidth - 2 * GAP), 0)}px`;
  tip.style.top = `${scrollY + (fitsBelow ? bottom + GAP : top - GAP - tip.offsetHeight)}px`;
}
