import { h } from "./dom.js";
import { field, form, outlet } from "./widgets.js";

/** Show a modal dialog. `content` is given the function that closes it with a result. Escape gives undefined. */
export function dialog(title, content) {
  return new Promise((resolve) => {
    const element = h("dialog", { "aria-label": title, closedby: "any", onclose: () => close() });
    function close(result) {
      element.close();
      element.remove();
      resolve(result);
    }
    element.append(h(".stack", h("h2", title), content(close)));
    document.body.append(element);
    element.showModal();
  });
}

/** Resolves to a name, or to undefined if the user backs out. */
export function askForName(title, value = "") {
  const input = h("input", { required: true, maxlength: 128, value });
  const submit = (close) => close(input.value.trim().replace(/\s+/g, " "));
  const answer = dialog(title, (close) =>
    form(".stack", () => submit(close), field("Name", input), h("button.button.primary", "Save")),
  );
  input.select();
  return answer;
}

/** Resolves to a bid, to null if it is left empty, or to undefined if the user backs out. */
export function askForBid(title, bid, required = true) {
  const input = h("input", { type: "number", min: 0.01, step: 0.01, required, value: bid?.toFixed(2) });
  const hint = !required && "Leave it empty for the ad group’s default.";
  const submit = (close) => close(Number(input.value) || null);
  const answer = dialog(title, (close) =>
    form(".stack", () => submit(close), field("Bid", input, hint), h("button.button.primary", "Set the bid")),
  );
  input.select();
  return answer;
}

/** A wide dialog with what `task` returns. */
export function report(title, task) {
  const result = h(".report.stack");
  dialog(title, (close) => [result, h("button.button", { onclick: () => close() }, "Close")]);
  outlet(result, "Checking…")(task);
}
