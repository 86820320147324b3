import { ask } from "./api.js";
import { badge, card, counted, empty, h, row, table } from "./dom.js";

/** @type {View} */
export const ledgers = {
  title: "Ledgers",
  about: "Every chain of receipts, recomputed when you open this view.",
  async open(root) {
    root.append(empty("Verifying…"));
    const { sessions } = await ask("sessions");
    const all = await ask("verify");
    const faulty = new Map(all.sessions?.map((found) => [found.session_id, found]));
    const rows = [...faulty.values()].map((found) => [found.session_id, badge(found.verdict), found.reason]);
    for (const { name, receipts } of sessions.filter((session) => !faulty.has(session.name))) {
      // The list of faults may be cut, so a ledger that it leaves out is not yet known to be whole.
      const own = all.verdict === "MATCH" ? undefined : await ask("verify", { session: name });
      rows.push([name, badge(own?.verdict ?? all.verdict), own?.reason ?? counted(receipts, "receipt")]);
    }
    root.replaceChildren(card(row(badge(all.verdict), h("h2", {}, all.reason))));
    if (rows.length) root.append(card(table(["Session", "Verdict", "Detail"], rows)));
    return undefined;
  },
};
