import { ask } from "./api.js";
import { badge, button, byId, card, dim, h, liveList, row, say, when } from "./dom.js";

const SHOWN_DETAILS = 200;
// A hold that has just appeared or moved must not catch a click meant for another.
const SETTLE_MS = 600;

/** @param {Cause} cause */
function drawCause({ rule, reason, details, more = 0 }) {
  const items = details.slice(0, SHOWN_DETAILS).map((detail) => h("li", {}, h("code", {}, detail)));
  const hidden = details.length - items.length + more;
  if (hidden) items.push(h("li", {}, `and ${hidden} more`));
  return h("div", {}, h("p", {}, reason, " ", dim(rule)), items.length > 0 && h("ul", {}, ...items));
}

/** @param {Hold} hold @param {(hold: Hold, decision: string) => Promise<void>} decide */
function drawHold(hold, decide) {
  const { subject, cwd, causes = [] } = hold.review;
  return card(
    row(
      badge("hold"),
      h("h2", { className: "grow" }, `Session ${hold.session_id}`),
      dim(when(hold.created_at)),
    ),
    h("pre", {}, subject),
    cwd && dim(`in ${cwd}`),
    ...causes.map(drawCause),
    row(
      button("Approve once", () => decide(hold, "approve"), { className: "primary" }),
      button("Reject", () => decide(hold, "reject")),
    ),
  );
}

/** @type {View} */
export const holds = {
  title: "Holds",
  about: "Calls that wait for you. An approval lets exactly this call pass, once.",
  async open(root) {
    const locked = h(
      "p",
      { className: "card", hidden: true },
      "To answer here, start ",
      h("code", {}, "telos ui --unlock"),
      ".",
    );
    const cards = h("div");
    let shown = "";
    let settling = 0;

    /** @param {Hold} hold @param {string} decision */
    async function decide(hold, decision) {
      await ask("decide", { id: hold.hold_id, decision });
      say(
        decision === "approve"
          ? "Approved. The same call now passes once."
          : "Rejected. The same call stays refused.",
      );
      byId("title").focus();
      await refresh();
    }

    /** @param {boolean} enabled */
    function enable(enabled) {
      for (const each of cards.querySelectorAll("button")) each.disabled = !enabled;
    }

    const list = liveList(cards, (/** @type {Hold} */ hold) => drawHold(hold, decide), "Nothing is waiting.");
    async function refresh() {
      const found = await ask("holds");
      const ids = found.holds.map((hold) => hold.hold_id).join();
      locked.hidden = found.unlocked;
      list(found.holds);
      if (ids === shown) return;
      shown = ids;
      enable(false);
      clearTimeout(settling);
      settling = setTimeout(() => enable(found.unlocked), SETTLE_MS);
    }

    root.append(locked, cards);
    await refresh();
    return refresh;
  },
};
