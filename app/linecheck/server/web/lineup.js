// Can you tell the real residuals from simulated ones?

import { action, call } from "./api.js";
import { chart } from "./charts.js";
import { $, button, card, fill, h, quiet } from "./dom.js";

export function offerLineup(request) {
  let seed = 0;
  const deal = action(async (kind) => {
    const options = { plot_format: "vega_lite", max_points: 300, seed: seed++ };
    const lineup = await call("Simulating", "v1/lineup", { ...request, options, kind });
    if (lineup) fill("#panels", panels(lineup));
  });
  const choices = [button("Residual lineup", () => deal("residuals_vs_fitted")), button("Q-Q lineup", () => deal("qq"))];
  fill(
    "#lineup",
    card(
      h("div", { className: "row" }, h("h2", null, "Test your eye"), h("div", { className: "row" }, choices)),
      quiet("Is the pattern you see real, or would chance draw one like it? Find your residuals among 19 decoys."),
      h("div", { id: "panels" }),
    ),
  );
}

function panels({ panels, instructions, real_index }) {
  const pick = (i) => {
    if ($("#panels .real")) return;
    tiles[i].classList.add("picked");
    tiles[real_index].classList.add("real");
    const right = "You found the real one, so it does not look like chance.";
    outcome.replaceChildren(h("b", null, i === real_index ? right : `The real one is ${real_index + 1}. To your eye it passes for chance.`));
    outcome.scrollIntoView({ block: "nearest" });
  };
  const bare = ({ encoding: { x, y } }) => ({ height: 110, encoding: { x: { ...x, axis: null }, y: { ...y, axis: null } } });
  const tiles = panels.map(({ title, vega_lite }, i) => button([title, chart(vega_lite, bare(vega_lite))], () => pick(i)));
  const outcome = h("p", { role: "status" });
  return [h("p", null, instructions), h("div", { className: "panels" }, tiles), outcome];
}
