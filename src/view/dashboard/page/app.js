import { ask, takeToken } from "./api.js";
import { byId, complain, h, say } from "./dom.js";
import { holds } from "./holds.js";
import { kernels } from "./kernels.js";
import { ledgers } from "./ledgers.js";
import { replay } from "./replay.js";
import { runs } from "./runs.js";
import { saved } from "./saved.js";
import { scores } from "./scores.js";
import { sessions } from "./sessions.js";

const PULSE_MS = 1000;
const views = new Map(Object.entries({ sessions, holds, saved, runs, scores, replay, ledgers, kernels }));

/** @type {(() => Promise<void>) | undefined} */
let refresh;
let stamp = "";
let offline = false;

async function show() {
  takeToken();
  const [wanted = "", argument = ""] = location.hash.slice(1).split("/");
  const name = views.has(wanted) ? wanted : "sessions";
  const view = views.get(name) ?? sessions;
  const root = h("div", { ariaBusy: "true" });
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${name}` ? "page" : null;
  }
  // By this title (PROTECTED_TITLE) the browser and desktop verbs know to keep out.
  document.title = `${view.title} · Telos dashboard`;
  byId("title").textContent = view.title;
  byId("about").textContent = view.about;
  byId("view").replaceChildren(root);
  say("");
  refresh = undefined;
  const opened = await view.open(root, decodeURIComponent(argument)).catch(complain);
  if (root.isConnected) refresh = opened ?? undefined;
  root.ariaBusy = "false";
}

async function pulse() {
  const now = await ask("pulse");
  const before = stamp;
  if (offline) say("");
  offline = false;
  byId("project").textContent = `Project: ${now.project.split("/").pop()}`;
  byId("project").title = now.project;
  byId("waiting").textContent = now.holds ? String(now.holds) : "";
  byId("waiting").className = now.holds ? "badge warn" : "";
  if (!refresh) return;
  stamp = `${now.stamp} ${now.holds}`;
  if (stamp !== before) await refresh();
}

async function keepLive() {
  await pulse().catch((error) => {
    offline = true;
    complain(error instanceof TypeError ? new Error("Telos has stopped. Start telos ui again.") : error);
  });
  setTimeout(keepLive, PULSE_MS);
}

addEventListener("hashchange", () => {
  byId("title").focus();
  show();
});
show();
keepLive();
