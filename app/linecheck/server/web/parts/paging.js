// A long list, a page at a time.

import { html, useState } from "../vendor/htm-preact.js";
import { Button } from "./basics.js";

/** The positions on the current page, and the buttons that turn it. */
export function usePage(total, size, things) {
  const [wanted, turnTo] = useState(0);
  const last = Math.max(Math.ceil(total / size) - 1, 0);
  const page = Math.min(wanted, last);
  const positions = Array.from({ length: Math.min(size, total - page * size) }, (_, i) => page * size + i);
  const turner = (text, target) => html`
    <${Button}
      class="link"
      aria-label="${text} ${things}"
      aria-disabled=${String(target === page)}
      onClick=${() => turnTo(target)}
    >
      ${text}
    <//>
  `;
  const pager = html`
    <p class="row quiet">
      <span>Page ${page + 1} of ${(last + 1).toLocaleString("en")} of the ${things}</span>
      ${turner("First", 0)}${turner("Previous", Math.max(page - 1, 0))}
      ${turner("Next", Math.min(page + 1, last))}${turner("Last", last)}
    </p>
  `;
  return [positions, last > 0 && pager];
}
