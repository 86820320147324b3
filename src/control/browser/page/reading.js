// What a page shows: as a tree of roles, as markup, and in a picture.

const MAX_OPTIONS = 30;
const MAX_VALUE = 500;
const MAX_TEXT_LINE = 2000;

function statesOf(element) {
  const states = ["expanded", "selected", "pressed", "checked", "invalid"].filter(
    (state) => element.getAttribute(`aria-${state}`) === "true" || (state === "checked" && element.checked === true),
  );
  if (isDisabled(element)) states.push("disabled");
  if (element.required) states.push("required");
  if (isSecret(element)) return [...states, "secret"];
  if (element instanceof HTMLSelectElement) {
    const labels = (options) => [...options].slice(0, MAX_OPTIONS).map((option) => quote(option.label));
    const more = element.length > MAX_OPTIONS ? ",…" : "";
    states.push(`value=${labels(element.selectedOptions)}`, `options=${labels(element.options)}${more}`);
  } else if (element.matches(FIELDS) && !["button", "checkbox", "radio"].includes(roleOf(element))) {
    const value = heldText(element);
    if (value) states.push(`value=${quote(clip(value, MAX_VALUE))}`);
  }
  return states;
}

function snapshot({ ref, controls }) {
  const lines = [];
  let text = "";

  function flush(depth) {
    const line = controls ? "" : squeeze(text);
    for (let at = 0; at < line.length; at += MAX_TEXT_LINE)
      lines.push(" ".repeat(depth) + quote(line.slice(at, at + MAX_TEXT_LINE)));
    text = "";
  }

  function addLine(element, role, depth) {
    const name = nameOf(element, role);
    const states = CONTROL_ROLES.has(role) ? statesOf(element) : [];
    const ownRef = refOf(element, role === "clickable" ? nameOf(element) : name);
    lines.push(" ".repeat(depth) + [role, ...(name ? [quote(name)] : []), ...states, `[${ownRef}]`].join(" "));
    return name;
  }

  // `named` is set below an element whose line already has the text.
  function visit(element, depth, parentCursor, named) {
    if (UNRENDERED.has(element.localName)) return;
    const { display, visibility, cursor } = getComputedStyle(element);
    if (display === "none" || element.ariaHidden === "true") return;
    const shown = visibility === "visible";
    const pointed = cursor === "pointer" && parentCursor !== "pointer" && element.localName !== "label";
    const clickable = pointed || element.hasAttribute("onclick") || element.getAttribute("draggable") === "true";
    const role = shown ? roleOf(element) || (clickable ? "clickable" : "") : "";
    const listed = role && (CONTROL_ROLES.has(role) || (controls ? clickable : !named));
    const breaks = listed || !display.startsWith("inline") || element.localName === "br";
    if (breaks) flush(depth);
    if (listed) {
      const name = addLine(element, role, depth);
      named = NAMED_BY_CONTENT.has(role) && !name.endsWith("…");
      if (element.matches(FIELDS) || role === "iframe") return;
    }
    named ||= element instanceof HTMLLabelElement && Boolean(element.control);
    const inner = listed && !controls ? depth + 1 : depth;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, inner, cursor, named);
      else if (child instanceof Text && shown && !named) text += child.data;
    }
    if (breaks) flush(inner);
  }

  visit(ref ? elementOf(ref) : document.documentElement, 0, "auto", false);
  flush(0);
  return lines.join("\n");
}

const KEPT_ATTRIBUTES = words("id class href src alt title role lang colspan rowspan start name type aria-label");
const VOID_ELEMENTS = words("br hr img input col wbr source area");
const escapeMarkup = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

function markupOf(node) {
  if (node instanceof Text) return escapeMarkup(node.data);
  if (!(node instanceof Element) || UNRENDERED.has(node.localName) || isSecret(node)) return "";
  if (getComputedStyle(node).display === "none") return "";
  const kept = node.getAttributeNames().filter((name) => KEPT_ATTRIBUTES.has(name));
  const open = `<${node.localName}${kept.map((name) => ` ${name}="${escapeMarkup(node.getAttribute(name))}"`).join("")}>`;
  if (VOID_ELEMENTS.has(node.localName)) return open;
  return `${open}${[...childrenOf(node)].map(markupOf).join("")}</${node.localName}>`;
}

function markup({ ref }) {
  const root = ref ? elementOf(ref) : (document.body ?? document.documentElement);
  const content = root.matches("input, textarea, select") ? escapeMarkup(root.value) : markupOf(root);
  return `<!doctype html><title>${escapeMarkup(document.title)}</title>${content}`.toWellFormed();
}

function isPresent({ target, text }) {
  if (entries.has(target) && !entries.get(target).element.deref()?.isConnected) return false;
  const candidates = target ? matching(target).filter(isVisible) : [document.documentElement];
  return candidates.some((element) => !text || squeeze(textOf(element)).includes(squeeze(text)));
}

const masks = [];

// An animation hides an element without touching the document.
async function mask({ ref, secrets = [] }) {
  const holdsSecret = (text) => secrets.some((secret) => text.includes(secret));
  const showsSecret = (element) =>
    holdsSecret(String(element.value ?? "")) || [...element.childNodes].some((node) => holdsSecret(node.data ?? ""));
  const hidden = ref ? [elementOf(ref)] : queryAll("*").filter((element) => isSecret(element) || showsSecret(element));
  for (const element of hidden) masks.push(element.animate({ filter: ["contrast(0)", "contrast(0)"], background: ["gray", "gray"] }, 60000));
  if (hidden.length) await nextFrame().then(nextFrame);
  return true;
}

function unmask() {
  for (const animation of masks.splice(0)) animation.cancel();
  return true;
}
