// From what a call names to the elements that it means.

const pointIn = (target) => /^(\d+(?:\.\d+)?), ?(\d+(?:\.\d+)?)$/.exec(target)?.slice(1).map(Number);

function topmostAt(x, y, element = document.elementFromPoint(x, y)) {
  const inner = element && shadowOf(element)?.elementFromPoint(x, y);
  return inner && inner !== element ? topmostAt(x, y, inner) : element;
}

function withLabel(label) {
  const wanted = squeeze(label).toLowerCase();
  const hasIt = (text) => text?.toLowerCase().replace(/\s*[:*]+$/, "") === wanted;
  const controls = queryAll(`${FIELDS}, button, a[href], summary, [role]`);
  const named = controls.filter((element) => hasIt(nameOf(element)));
  if (named.length) return named;
  const hinted = controls.filter((element) => element.matches(FIELDS) && [element.name, element.id, textBefore(element)].some(hasIt));
  if (hinted.length) return hinted;
  const shownSo = [];
  walk(document.documentElement, { control: (element, name) => hasIt(name) && shownSo.push(element) });
  return shownSo;
}

// The innermost elements with the text. Those that have nothing else come first, and controls among them.
function withText(text) {
  const bare = (words) => words.replace(/\s+/g, "").toLowerCase();
  const wanted = bare(text);
  const ownText = (element) => (element.matches("input") && roleOf(element) === "button" ? element.value : "");
  const found = queryAll("input").filter((input) => wanted && bare(ownText(input)).includes(wanted));
  function search(parent) {
    const mayHold = (child) => !UNRENDERED.has(child.localName) && !child.matches(FIELDS) && bare(child.textContent).includes(wanted);
    const count = found.length;
    for (const child of [...parent.children].filter(mayHold))
      if (!search(child) && isVisible(child) && bare(textOf(child)).includes(wanted)) found.push(child);
    return found.length > count;
  }
  if (wanted) allRoots().forEach(search);
  const narrowed = (all, test) => (all.some(test) ? all.filter(test) : all);
  // Some lists keep a second, unseen copy of their options for screen readers.
  const exact = narrowed(narrowed(found, hasArea), (element) => bare(ownText(element) || textOf(element)) === wanted);
  const controls = exact.map((element) => element.closest(CONTROLS) ?? element);
  return [...new Set(narrowed(controls, (element) => element.matches(CONTROLS)))];
}

function matching(target) {
  if (/^e\d+$/.test(target)) return entries.has(target) ? [elementOf(target)] : [];
  if (target.startsWith("label=")) return withLabel(target.slice("label=".length));
  if (target.startsWith("text=")) return withText(target.slice("text=".length).replace(/^"(.*)"$/, "$1"));
  if (pointIn(target)) return window === top ? [topmostAt(...pointIn(target))].filter(Boolean) : [];
  // A selector such as [value^=a] would read a secret a letter at a time.
  const probes = (element) => /\[\s*value|\\/i.test(target) && isSecret(element);
  try {
    // Finding the shadow roots takes a look at every element.
    const own = [...document.querySelectorAll(target)];
    return (own.some(isVisible) ? own : queryAll(target)).filter((element) => !probes(element));
  } catch {
    throw new Refusal("BAD_REF", `${quote(target)} is not a ref, a CSS selector, label=NAME, text=TEXT or X,Y`);
  }
}

// A point is given back from the corner of the page, so that it keeps its meaning if the page scrolls.
function locate({ target }) {
  const all = matching(target);
  const known = entries.get(target);
  if (known && known.name !== nameOf(all[0]))
    throw new Refusal("STALE_REF", `${target} was ${quote(known.name)} and is now ${labelOf(all[0])}; take a new snapshot`);
  const visible = all.filter(isVisible);
  const point = pointIn(target) && { x: pointIn(target)[0] + scrollX, y: pointIn(target)[1] + scrollY };
  return { refs: (visible.length ? visible : all).map((element) => refOf(element)), point };
}
