// What a person can click though it has no role that says so, and what to call a control without a name.

const CONTROLS =
  "a[href], button, summary, [role=button], [role=link], [role=option], [role=tab], [role^=menuitem], [role=radio], [role=checkbox]";
const ACTIVE_CURSORS = words("pointer grab move ew-resize ns-resize col-resize row-resize");

// Only Chrome knows which elements listen for the pointer. It names them by ids, which listeners.c resolves once.
const nodesById = new Map();
let listening = new WeakSet();

const unknownNodes = ({ ids }) => ids.filter((id) => !nodesById.has(id));

function setListeners(ids, ...idsAndNodes) {
  for (let at = 0; at < idsAndNodes.length; at += 2) nodesById.set(idsAndNodes[at], new WeakRef(idsAndNodes[at + 1]));
  listening = new WeakSet(ids.map((id) => nodesById.get(id)?.deref()).filter(Boolean));
}

// HANDS_DOWN: it takes the clicks, but a person aims at one of the items inside it.
const [INERT, CLICKABLE, HANDS_DOWN] = [0, 1, 2];
const ITEM_TAGS = words("li tr td dd");
const GROUP_ROLES = words("menu menubar tablist tree grid list table dialog alertdialog navigation main form radiogroup toolbar");

const shownChildren = (element) => [...childrenOf(element)].filter((child) => child instanceof Element && isVisible(child));
const hasOwnText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());

// Items are alike, and the parts of one card or row are not. Two bare blocks may as well be a title and its note.
function holdsItems(element) {
  if (element.localName === "tr" || hasOwnText(element)) return false;
  const children = shownChildren(element);
  if (children.length === 1) return ITEM_TAGS.has(children[0].localName) || holdsItems(children[0]);
  const kinds = Map.groupBy(children, (child) => `${child.localName} ${child.classList[0] ?? ""}`);
  return [...kinds.values()].some((alike) => {
    const [first] = alike;
    if (first instanceof SVGElement && element instanceof SVGElement) return false;
    if (alike.length === 1) return first.matches(SUBMENUS) && children.length === 2 && holdsItems(first);
    const stacked = !getComputedStyle(first).display.startsWith("inline") && first.offsetTop !== alike[1].offsetTop;
    return alike.length * 2 > children.length && (ITEM_TAGS.has(first.localName) || first.className || stacked || alike.length > 2);
  });
}

function clickability(element, cursor, above) {
  const pointed = ACTIVE_CURSORS.has(cursor) && cursor !== above.cursor;
  const listens = listening.has(element) || element.hasAttribute("onclick") || element.getAttribute("draggable") === "true";
  const isHandle = element.hasAttribute("tabindex") && element.tabIndex >= 0 && !element.firstElementChild && element.offsetHeight > 1;
  const isScriptedLink = above.heard && element.localName === "a" && !element.name && element.offsetHeight > 1;
  if (!listens && (above.inControl || !(pointed || isHandle || isScriptedLink || above.handsDown))) return INERT;
  if (element.matches("html, body") || (element instanceof HTMLLabelElement && element.control && isVisible(element.control))) return INERT;
  if (element.getAttribute("draggable") === "true") return CLICKABLE;
  const hasControls = Boolean(element.querySelector(`${CONTROLS}, ${FIELDS}`));
  const looksActive = ACTIVE_CURSORS.has(cursor);
  const isGroup = GROUP_ROLES.has(roleOf(element)) || element.matches("tbody, thead");
  // A framework listens at the root of the app, for everything in it.
  const isRoot = !looksActive && element.parentNode === document.body && element.childElementCount > 0 && (hasControls || element.offsetWidth > innerWidth / 2);
  if (isGroup || holdsItems(element)) return isRoot && !isGroup ? INERT : HANDS_DOWN;
  if (isRoot || (hasControls && !looksActive && !(listens && element.matches("tr, li")))) return INERT;
  if (hasControls && !listens && squeeze(textOf(element, CONTROLS)) === "") return INERT; // it only wraps one
  return above.handsDown && !listens && !looksActive && !squeeze(textOf(element)) && !element.firstElementChild ? INERT : CLICKABLE;
}

const textBefore = (element) => squeeze(textOf(element.previousElementSibling ?? element.previousSibling));

// Words of icon sets and style frameworks that say nothing about one icon.
const FILLER = words(
  "icon icons ico svg img image fa fas far fab solid regular outlined outline filled bi mdi lucide feather glyphicon " +
    "anticon ant el mui material symbols ui rc react js btn button root wrapper container inner corner all default " +
    "state widget sm md lg xs small medium large fw ph ri pi png jpg jpeg gif webp",
);
const UTILITY_CLASS = /[\d:[/]|^(css|sc|jss)-|^(flex|grid|block|inline|hidden|absolute|relative|fixed|rounded|border|shadow|cursor|text|bg|items|justify|transition|select|shrink|size|[wh]|[mp][xytblr]?)(-|$)/;

function tellingWords(names) {
  const all = names.flatMap((name) => spaced(name ?? "").split(" "));
  return [...new Set(all.filter((word) => word && !FILLER.has(word) && !/^\d+$/.test(word)))].slice(-4).join(" ");
}

// What the markup calls a control or its icon, from the most deliberate name to the least.
function guessedName(element) {
  if (element.matches(FIELDS)) {
    const [note] = element.ariaDescribedByElements ?? [];
    return clip(textBefore(element) || squeeze(textOf(note)), 60) || tellingWords([element.name || element.id]);
  }
  if (isFrame(element) || element.matches(SUBMENUS)) return "";
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 8)];
  const fileName = (address) => (address && !address.startsWith("data:") ? /[^/#]*$/.exec(address.split("?")[0])[0] : "");
  const pseudoText = (part, side) => /^"([^"\p{Co}]+)"$/u.exec(getComputedStyle(part, side).content)?.[1];
  const classes = (part) => [...part.classList].filter((name) => !UTILITY_CLASS.test(name));
  const sources = [
    (part) => part.getAttribute("aria-label") ?? part.getAttribute("title") ?? part.getAttribute("alt"),
    () => element.querySelector(FIELDS) === null && !element.querySelector("style") && element.textContent,
    (part) => pseudoText(part, "::before") ?? pseudoText(part, "::after"),
    (part) => tellingWords(["data-icon", "data-tooltip", "data-action", "data-testid"].map((name) => part.getAttribute(name))),
    (part) => part.matches("use, img") && tellingWords([fileName(part.getAttribute("src") ?? part.href?.baseVal)]),
    (part) => part.matches("svg, i, [class*=icon]") && tellingWords(classes(part)),
    (part) => !/[\d:]/.test(part.id) && tellingWords([part.id]),
    (part) => tellingWords(classes(part)),
    (part) => tellingWords([fileName(part.getAttribute("href") ?? /url\("(.*?)"/.exec(getComputedStyle(part).backgroundImage)?.[1])]),
  ];
  for (const source of sources)
    for (const part of parts) {
      const name = squeeze(source(part) || "");
      if (name) return clip(name, 60);
    }
  return "";
}
