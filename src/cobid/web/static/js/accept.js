// Accepting a keyword that is not on the review list.
import { h, icon, show } from "./dom.js";
import { choosePlace } from "./places.js";
import { add, listen, state } from "./state.js";

const buttons = new Set();

/** A button that accepts `row`, after asking where it should go if it has no ad group and the data have some. */
export function acceptButton(row) {
  async function onclick() {
    const place = row.ad_group || !state.places.length ? {} : await choosePlace(`Add “${row.keyword}” to`);
    if (place) add([{ ...row, ...place }]);
  }
  const button = h("button.button.slim", { onclick, "aria-label": `Add ${row.keyword}` });
  function draw() {
    const here = ({ keyword, decision }) =>
      keyword === row.keyword &&
      decision?.verdict === "accepted" &&
      (!row.campaign || row.campaign === decision.campaign);
    const added = state.keyword?.rows.some(here);
    button.classList.toggle("good", Boolean(added));
    show(button, icon(added ? "accept" : "add"), added ? "Added" : "Add");
  }
  draw();
  buttons.add({ button, draw });
  return button;
}

listen("decided", () => {
  for (const entry of buttons) entry.button.isConnected ? entry.draw() : buttons.delete(entry);
});
