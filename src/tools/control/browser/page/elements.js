// Roles, names and refs. These files run as the body of one function, in a world that the page cannot see.

class Refusal extends Error {
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

const words = (text) => new Set(text.split(" "));
const squeeze = (text) => text.replace(/\s+/g, " ").trim();
const clip = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);
const quote = (text) => JSON.stringify(text.toWellFormed());

const closedRoots = new WeakMap();
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);
const parentOf = (node) => node.assignedSlot ?? node.parentNode ?? (node instanceof ShadowRoot ? node.host : null);

// As they are rendered: through shadow roots and slots.
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  return (shadowOf(element) ?? element).childNodes;
}

function isWithin(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return Boolean(node);
}

function allRoots(root = document, found = []) {
  found.push(root);
  for (const element of root.querySelectorAll("*")) if (shadowOf(element)) allRoots(shadowOf(element), found);
  return found;
}

const queryAll = (selector) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
const hasArea = (element) => [...element.getClientRects()].some(({ width, height }) => width > 1 && height > 1);
const isFrame = (element) => element.localName === "iframe" || element.localName === "frame";
const isDisabled = (element) => element.matches(":disabled") || Boolean(element.closest("[aria-disabled=true]"));

// biome-ignore lint/performance/useDomNodeTextContent: only innerText has an editor's line breaks
const heldText = (field) => field.value ?? field.innerText;

const FIELDS = "input, textarea, select, [contenteditable]:not([contenteditable=false])";
const UNRENDERED = words("script style noscript template head");
const CONTROL_ROLES = words(
  "button link textbox searchbox checkbox radio switch combobox listbox slider spinbutton option tab " +
    "menuitem menuitemcheckbox menuitemradio treeitem file iframe clickable",
);
const NAMED_BY_CONTENT = words(
  "button link heading checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem clickable",
);
const TAG_ROLES = new Map(
  Object.entries({
    button: "button", summary: "button", textarea: "textbox", select: "combobox", img: "img", canvas: "canvas",
    h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
    ul: "list", ol: "list", li: "listitem", table: "table", tr: "row", td: "cell", th: "columnheader",
    nav: "navigation", main: "main", form: "form", dialog: "dialog", fieldset: "group", article: "article",
    aside: "complementary", progress: "progressbar", output: "status", video: "video",
  }),
);
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", checkbox: "checkbox", radio: "radio",
  range: "slider", number: "spinbutton", search: "searchbox", file: "file",
};

function roleOf(element) {
  if (isFrame(element)) return "iframe";
  const stated = /^[a-z]+/.exec(element.getAttribute("role") ?? "")?.[0];
  if (stated && !["none", "presentation", "generic", "iframe"].includes(stated)) return stated;
  if (element.localName === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (element.localName === "a" && element.hasAttribute("href")) return "link";
  if (element.hasAttribute("contenteditable") && element.isContentEditable) return "textbox";
  return TAG_ROLES.get(element.localName) ?? "";
}

// An open menu is no part of the name of what opened it.
const SUBMENUS = "ul, ol, [role=menu], [role=listbox]";

// Without what fields hold, so that no name gives away a secret.
function textOf(node, leftOut) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || UNRENDERED.has(node.localName) || node.matches(FIELDS)) return "";
  const { display } = getComputedStyle(node);
  if (display === "none" || node.ariaHidden === "true") return "";
  const inner = (child) => (leftOut && child.matches?.(leftOut) ? "" : textOf(child, leftOut));
  const text = node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? [...childrenOf(node)].map(inner).join("");
  return display.startsWith("inline") ? text : ` ${text} `;
}

function nameOf(element, role = roleOf(element)) {
  const attribute = (name) => element.getAttribute(name);
  const sources = [
    () => attribute("aria-labelledby") && (element.ariaLabelledByElements ?? []).map((label) => textOf(label)).join(" "),
    () => attribute("aria-label"),
    () => element.labels && [...element.labels].map((label) => textOf(label)).join(" "),
    () => role === "button" && element.localName === "input" && (element.value || attribute("alt") || element.type),
    () => attribute("alt"),
    () => NAMED_BY_CONTENT.has(role) && (textOf(element, SUBMENUS).trim() || textOf(element)),
    () => attribute("title") ?? attribute("placeholder"),
  ];
  for (const source of sources) {
    const name = squeeze(source() || "");
    if (name) return clip(name, 200);
  }
  return "";
}

const SECRET_NAME = new RegExp(secretPattern);
const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc|exp)/i;
const knownSecrets = new WeakSet(); // a "show password" button changes the type, but not what it is
const knownPasswords = new WeakSet();

const spaced = (text) => squeeze(text.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().replace(/[^a-z0-9]/g, " "));
const hintsOf = (field) => [nameOf(field), field.id, field.getAttribute("name"), field.getAttribute("placeholder")];

function looksSecret(element) {
  // Lists with a search field say "new-password" only to keep the browser's own suggestions away.
  const autocomplete = element.role === "combobox" ? "" : element.getAttribute("autocomplete");
  if (element.type === "password" || SECRET_AUTOCOMPLETE.test(autocomplete)) return true;
  if (["button", "checkbox", "radio", "file", "slider"].includes(roleOf(element))) return false;
  if ((getComputedStyle(element).webkitTextSecurity ?? "none") !== "none") return true;
  return hintsOf(element).some((hint) => hint && SECRET_NAME.test(spaced(hint)));
}

function isSecret(element) {
  if (element.type === "password") knownPasswords.add(element);
  if (element.matches(FIELDS) && looksSecret(element)) knownSecrets.add(element);
  return knownSecrets.has(element);
}

// Codes and cards may be real even in an app under test, so only a password can be opened.
function isPassword(element) {
  if (!element || !isSecret(element) || /one-time-code|cc-/i.test(element.getAttribute("autocomplete"))) return false;
  const names = hintsOf(element).flatMap((hint) => SECRET_NAME.exec(spaced(hint ?? ""))?.[0] ?? []);
  if (names.length) return names.some((name) => /^(pass|pwd)/.test(name));
  return knownPasswords.has(element) || /password/i.test(element.getAttribute("autocomplete"));
}

let passwordsOpen = false;
const isBarred = (element) => isSecret(element) && !(passwordsOpen && isPassword(element));
const fieldAround = (element) => (element instanceof HTMLLabelElement ? element.control : element.closest(FIELDS));

const TERMINALS = ".xterm, x-screen";

function checkTarget(element) {
  const field = fieldAround(element);
  if (field && isBarred(field)) throw new Refusal("SECRET_FIELD");
  if (element.closest(TERMINALS)) throw new Refusal("PROTECTED_TARGET", "terminals are never targets");
}

function labelOf(element) {
  const content = () => (element.matches(FIELDS) ? "" : clip(squeeze(textOf(element)), 60));
  const name = element.matches("html, body") ? "" : nameOf(element) || content() || guessedName(element);
  const kind = roleOf(element) || element.localName + (element.id ? `#${clip(element.id, 40)}` : "");
  return name ? `${kind} ${quote(name)}` : kind;
}

let nextRef = 0;
const refOfElement = new WeakMap();
const entries = new Map(); // a ref's element, and the name that it had when it was last shown

function refOf(element, name = nameOf(element)) {
  const ref = refOfElement.get(element) ?? `e${++nextRef}`;
  refOfElement.set(element, ref);
  entries.set(ref, { element: new WeakRef(element), name });
  return ref;
}

function elementOf(ref) {
  const element = entries.get(ref)?.element.deref();
  if (!element?.isConnected) throw new Refusal("STALE_REF", `${ref} was removed or replaced; take a new snapshot`);
  return element;
}
