// Providers' keys. One that is typed goes to the server, and is kept nowhere in the browser.

/** @import { Provider, View } from "../types.js" */
import { get, send } from "../lib/api.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { button, field, form, sheet, ticked } from "../parts/controls.js";
import { confirm, dialog } from "../parts/dialog.js";
import { toast } from "../parts/notify.js";

/** @returns {Promise<View>} */
export async function keysView() {
  const list = h("ul", "list");
  /** @param {{ providers: Provider[] }} answer */
  const draw = ({ providers }) => keepingFocus(list, () => fill(list, providers.map(row)));

  /** @param {Provider} provider */
  async function enter({ name }) {
    const input = h("input", {
      type: "password",
      required: true,
      autocomplete: "off",
      autofocus: true,
    });
    const save = () => send(`keys/${encodeURIComponent(name)}`, { key: input.value.trim() }, "PUT");
    const answer = await dialog(`Key for ${name}`, (close) =>
      form(
        "stack",
        () => save().then(close),
        (problem) => [
          field("API key", input, "It is never shown again, here or anywhere else."),
          problem,
          h(
            "div",
            "actions",
            button("Cancel", () => close()),
            h("button", "button primary", "Save key"),
          ),
        ],
      ),
    );
    if (!answer) return;
    draw(answer);
    toast(`Saved the key for ${name}`);
  }

  /** @param {Provider} provider */
  async function remove({ name }) {
    if (
      !(await confirm(
        `Remove the key for ${name}?`,
        "Jig keeps no other copy of it.",
        "Remove key",
      ))
    )
      return;
    draw(await send(`keys/${encodeURIComponent(name)}`, {}, "DELETE"));
    toast(`Removed the key for ${name}`);
  }

  /** @param {Provider} provider */
  function row(provider) {
    const { name, variable, source, stored } = provider;
    const verb = source ? "Replace" : "Add key";
    return h(
      "li",
      "entry",
      h("div", "titles", h("strong", {}, name), h("p", "subject", variable)),
      source &&
        h(
          "span",
          "badge good",
          icon("check"),
          source === "stored" ? "Stored" : "From the environment",
        ),
      stored &&
        button("Remove", () => remove(provider), "quiet small", {
          "aria-label": `Remove: ${name}`,
        }),
      source !== "environment" &&
        button(verb, () => enter(provider), "small", { name, "aria-label": `${verb}: ${name}` }),
    );
  }

  draw(await get("keys"));
  const lead = ticked(
    "A key is stored in a file that only you can read, and `jig run` uses it too. One in the environment comes first.",
  );
  return { element: sheet("Keys", lead, list) };
}
