import { ask } from "./api.js";
import { badge, button, byId, card, complain, counted, dim, h, liveList, row, say, when } from "./dom.js";

const LISTED_ACTS = 50;

/** @param {string} line */
const drawLine = (line) => h(line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span", {}, line);

/** @param {Act} act @param {Act["files"][number]} file */
function drawFile(act, { path, state }) {
  const content = h("div");
  const summary = h("summary", {}, h("code", {}, path), " ", state === "changed" && badge("changed"));
  const details = h("details", {}, summary, content);
  const load = async () => {
    const { diff, note } = await ask("diff", { id: act.receipt_id, path });
    const lines = diff?.trimEnd().split(/\r?\n/);
    content.replaceChildren(
      lines ? h("pre", {}, ...lines.flatMap((line) => [drawLine(line), "\n"])) : dim(note),
    );
  };
  details.ontoggle = () => details.open && load().catch(complain);
  return details;
}

/** @param {Act} act @param {(act: Act) => Promise<void>} undo */
function drawAct(act, undo) {
  const differing = act.to_restore + act.changed;
  const state = act.undone ? "undone" : differing ? counted(differing, "path") : "intact";
  return card(
    row(
      badge(state),
      h("h2", { className: "grow" }, h("code", {}, act.subject || act.receipt_id)),
      dim(`${act.session_id} · ${when(act.at)}`),
      differing > 0 && button("Undo", () => undo(act)),
    ),
    ...act.files.map((file) => drawFile(act, file)),
    differing > act.files.length && dim(`and ${differing - act.files.length} more`),
  );
}

/** @type {View} */
export const saved = {
  title: "Saved files",
  about: "What Telos kept before each act in this project. A diff shows what undoing it would change.",
  async open(root) {
    /** @param {Act} act */
    async function undo(act) {
      const done = await ask("undo", { id: act.receipt_id });
      say(`Restored ${counted(done.to_restore, "path")}.`);
      byId("title").focus();
      await refresh();
    }
    const list = liveList(
      root,
      (/** @type {Act} */ act) => drawAct(act, undo),
      "Nothing is saved in this project.",
    );
    const refresh = async () => list((await ask("saved", { limit: LISTED_ACTS })).acts);
    await refresh();
    return refresh;
  },
};
