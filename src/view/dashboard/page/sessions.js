import { ask } from "./api.js";
import { badge, button, complain, counted, dim, empty, h, liveList, when } from "./dom.js";

const PAGE = 100;
const TYPING_PAUSE_MS = 150;

/** @param {Entry} entry @param {boolean} withSession */
function drawEntry(entry, withSession) {
  const facts = [
    withSession && entry.session_id,
    entry.verb.replace(/^host\./, ""),
    ...(entry.rules ?? []),
    entry.exit_code && `exit ${entry.exit_code}`,
  ];
  const what = h("div", {}, h("code", {}, entry.subject), h("br"), dim(facts.filter(Boolean).join(" · ")));
  const state = entry.verb === "host.prompt" ? `turn ${entry.turn}` : (entry.state ?? entry.decision);
  return h("li", {}, dim(when(entry.ts)), badge(state ?? entry.status.toLowerCase()), what);
}

/** @param {string} name @param {string} label @param {string} detail @param {string} chosen */
function drawLink(name, label, detail, chosen) {
  const ariaCurrent = name === chosen ? "true" : null;
  return h("a", { href: `#sessions/${encodeURIComponent(name)}`, ariaCurrent }, label, dim(detail));
}

/** @param {string} session */
function timeline(session) {
  const search = h("input", { type: "search" });
  const choices = ["", "allow", "hold", "deny"].map((value) => h("option", { value }, value || "any"));
  const decision = h("select", {}, ...choices);
  const entries = h("div");
  const more = button("Show older", () => load(limit + PAGE), { hidden: true });
  let limit = PAGE;
  let asking = new AbortController();

  async function load(wanted = limit) {
    asking.abort();
    asking = new AbortController();
    limit = wanted;
    const [grep, only] = [search.value || undefined, decision.value || undefined];
    const log = await ask(
      "log",
      { session: session || undefined, grep, decision: only, limit },
      asking.signal,
    );
    const items = log.entries
      .sort((a, b) => b.ts.localeCompare(a.ts))
      .map((entry) => drawEntry(entry, !session));
    entries.replaceChildren(
      items.length ? h("ol", { className: "card timeline" }, ...items) : empty("No receipts match."),
    );
    more.hidden = !log.truncated;
  }

  let typing = 0;
  search.oninput = decision.onchange = () => {
    clearTimeout(typing);
    asking.abort();
    entries.replaceChildren(empty("Searching…"));
    typing = setTimeout(() => load(PAGE).catch(complain), TYPING_PAUSE_MS);
  };
  const fields = h(
    "div",
    { className: "row fields", role: "search" },
    h("label", { className: "grow" }, "Search commands and paths", search),
    h("label", {}, "Decision", decision),
  );
  return { element: h("div", {}, fields, entries, h("p", {}, more)), load };
}

/** @type {View} */
export const sessions = {
  title: "Sessions",
  about: "What each agent did, and what the gate made of it. New calls appear as they happen.",
  async open(root, chosen) {
    const links = h("div");
    const { element, load } = timeline(chosen);
    /** @param {Session} session */
    const draw = ({ name, host, receipts }) =>
      drawLink(name, name, `${host} · ${counted(receipts, "receipt")}`, chosen);
    const list = liveList(links, draw, "No session yet.");
    const side = h(
      "div",
      { className: "sessions" },
      drawLink("", "All sessions", "The recently active first", chosen),
      links,
    );
    root.append(h("div", { className: "split" }, side, element));
    const refresh = async () => {
      const [found] = await Promise.all([ask("sessions"), load().catch(complain)]);
      list(found.sessions);
    };
    await refresh();
    return refresh;
  },
};
