// Starts the page. There is one state (state/store.js), and every change to it draws the page again.

import { keepSaved, restore } from "./state/saved.js";
import { followAddress, onChange } from "./state/store.js";
import { html, render } from "./vendor/htm-preact.js";
import { App } from "./views/app.js";

restore();
keepSaved();
onChange(() => render(html`<${App} />`, document.getElementById("app")));
followAddress();
