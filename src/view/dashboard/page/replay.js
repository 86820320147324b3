import { ask } from "./api.js";
import { badge, button, card, counted, dim, h, say, table } from "./dom.js";

/** @param {Answers["replay"]} result */
function drawResult({ n_total, n_changed, n_unverifiable, changes, note }) {
  const rows = changes.map(({ subject, was, now, causes = [] }) => [
    h("code", {}, subject),
    badge(was),
    badge(now),
    causes.map((cause) => cause.rule).join(", "),
  ]);
  return card(
    h("h2", {}, `${n_changed} of ${counted(n_total, "decision")} would change`),
    n_unverifiable > 0 && h("p", {}, `${n_unverifiable} could not be replayed.`),
    note && h("p", {}, note),
    rows.length > 0 && table(["Action", "Was", "Would be", "Rules"], rows),
    n_changed > rows.length && dim(`and ${n_changed - rows.length} more`),
  );
}

/** @type {View} */
export const replay = {
  title: "Replay",
  about: "Decide recorded actions again under another policy. Nothing runs, and your policy stays as it is.",
  async open(root) {
    const policy = h("textarea", { rows: 9, spellcheck: false });
    const since = h("input", { value: "7d", size: 10 });
    const result = h("div", { ariaLive: "polite" });
    const run = async () => {
      say("");
      result.replaceChildren();
      result.append(
        drawResult(await ask("replay", { policy: policy.value, since: since.value || undefined })),
      );
    };
    const start = button("Replay", run, { className: "primary" });
    root.append(
      card(
        h("label", {}, "Policy, as YAML; leave it empty for today's", policy),
        h("div", { className: "row fields" }, h("label", {}, "Since", since), start),
      ),
      result,
    );
    return undefined;
  },
};
