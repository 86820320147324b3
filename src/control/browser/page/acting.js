// Getting an element ready for input, and seeing what the input did. An answer of { wait } is asked again.

// A frame that is not being drawn gets no animation frames.
const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 100);
  });

function isAnimated(element) {
  const ends = (animation) => animation.playState === "running" && animation.effect.getTiming().iterations < Infinity;
  return document.getAnimations().some((animation) => ends(animation) && isWithin(element, animation.effect.target));
}

const receives = (element, hit) => isWithin(hit, element) || [...(element.labels ?? [])].some((label) => isWithin(hit, label));

function visiblePoints(element) {
  return [...element.getClientRects()].flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) return [];
    return [0.5, 0.15, 0.85].map((share) => ({ x: left + width * share, y: top + height * share }));
  });
}

const hitAt = (element, { x, y }) => element.getRootNode().elementFromPoint(x, y);
const openPoint = (element) => visiblePoints(element).find((point) => receives(element, hitAt(element, point)));
const bringIntoView = (element) => element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });

function covered(cover) {
  if (!cover) return { wait: "out of view" };
  if (isAnimated(cover)) return { wait: `covered by ${labelOf(cover)}` };
  throw new Refusal("NOT_ACTIONABLE", `it is covered by ${labelOf(cover)} [${refOf(cover)}]`);
}

// What lies at the point gets the input, so it is judged too.
function checked(point) {
  const hit = topmostAt(point.x, point.y);
  checkTarget(hit);
  if (isFrame(hit)) throw new Refusal("NOT_ACTIONABLE", "a frame lies there; name an element inside it");
  return point;
}

async function aim({ ref, needsEnabled, target }) {
  const element = elementOf(ref);
  if (needsEnabled && isDisabled(element)) return { wait: "disabled" };
  if (pointIn(target)) return checked({ x: pointIn(target)[0], y: pointIn(target)[1] });
  const face = [element, ...(element.labels ?? [])].find((one) => isVisible(one) && one.getBoundingClientRect().width > 1);
  if (!face) return { wait: "hidden" };
  if (window !== top || !openPoint(face)) {
    bringIntoView(face);
    if (window !== top) await nextFrame();
  }
  if (isAnimated(face)) {
    const place = () => JSON.stringify(face.getBoundingClientRect());
    const before = place();
    await nextFrame();
    if (place() !== before) return { wait: "moving" };
  }
  const [point, first] = [openPoint(face), visiblePoints(face)[0]];
  return point ? checked(point) : covered(first && hitAt(face, first));
}

function throughFrame({ ref, x, y }) {
  const frame = elementOf(ref);
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = box.width / frame.offsetWidth;
  const point = {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + x) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop) + y) * scale,
  };
  return hitAt(frame, point) === frame ? point : covered(hitAt(frame, point));
}

function deepFocus() {
  let element = document.activeElement ?? document.documentElement;
  while (shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

let watch = null;

// What keeps changing between actions, such as a clock, is no effect of a click.
const ROUTINE_REPEATS = 3;
const ROUTINE_GAP_MS = 2000;
const EVERY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };
const ownChanges = new WeakMap();

function repeatsOf(node) {
  const last = ownChanges.get(node);
  return last && performance.now() - last.at < ROUTINE_GAP_MS ? last.repeats : 0;
}

const isRoutine = ({ target }) => repeatsOf(target) >= ROUTINE_REPEATS;

new MutationObserver((records) => {
  if (watch) return;
  for (const node of new Set(records.map(({ target }) => target)))
    ownChanges.set(node, { repeats: repeatsOf(node) + 1, at: performance.now() });
}).observe(document, EVERY_CHANGE);

function disarm() {
  const ended = watch ?? {};
  watch?.listeners.abort();
  watch?.observer.disconnect();
  watch = null;
  if (ended.element?.isConnected) refOf(ended.element); // our own action may rename it
  return { withheld: ended.withheld };
}

// Until `disarm`: cancels a press on anything but the element, and text for a secret field, and notes changes.
function arm({ ref }) {
  disarm();
  const element = ref && elementOf(ref);
  const state = { element, listeners: new AbortController() };
  const noteChange = () => (state.changed ||= state.reached);
  state.observer = new MutationObserver((records) => records.every(isRoutine) || noteChange());
  watch = state;
  const listen = (root, types, listener) => {
    for (const type of words(types))
      root.addEventListener(type, listener, { capture: true, signal: state.listeners.signal });
  };
  const cancel = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  listen(window, "pointerdown mousedown pointerup mouseup click", (event) => {
    if (!event.isTrusted || state.reached) return;
    const hit = element && hitAt(element, event);
    if (element && !receives(element, hit)) state.missed ??= hit ? labelOf(hit) : "something";
    if (state.missed) cancel(event);
    else state.reached = true;
  });
  listen(window, "beforeinput", (event) => {
    if (!isSecret(deepFocus())) return;
    state.withheld = true;
    cancel(event);
  });
  for (const field of document.querySelectorAll("input[type=password]")) knownSecrets.add(field);
  for (const root of new Set([document, element ? element.getRootNode() : document])) {
    state.observer.observe(root, EVERY_CHANGE);
    listen(root, "input change submit reset invalid beforetoggle scroll play pause copy drop", noteChange);
  }
  const isField = element && roleOf(element) !== "button" && element.matches(`${FIELDS}, label`);
  listen(window, "click", () => isField && noteChange());
  state.values = fieldValues();
  setTimeout(() => watch === state && disarm(), 10000);
  return true;
}

// Script that sets a value causes no event.
const fieldValues = () => [...document.querySelectorAll("input, textarea, select")].map((field) => field.value + field.checked).join();

function outcome() {
  if (!watch) return { changed: true }; // a new document
  const changed = watch.changed || (watch.reached && watch.values !== fieldValues());
  const { reached, missed } = watch;
  if (changed) disarm(); // a further call would wait for the page to paint
  return { reached, changed, missed };
}

function focus({ ref }) {
  const element = elementOf(ref);
  if (!isVisible(element)) return { wait: "hidden" };
  if (isDisabled(element)) return { wait: "disabled" };
  element.focus();
  checkTarget(deepFocus());
  if (!isWithin(deepFocus(), element)) throw new Refusal("NOT_ACTIONABLE", `the focus is on ${labelOf(deepFocus())} instead`);
  return {};
}

function announce(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

const SET_NOT_TYPED = words("date time datetime-local month week color range");
const fieldOf = (ref) => (elementOf(ref) instanceof HTMLLabelElement && elementOf(ref).control) || elementOf(ref);

// Input from the browser waits for the page to paint. The editing command does not, but sends no `beforeinput`.
function insertAtOnce(field, text) {
  const details = { inputType: "insertText", data: text, bubbles: true, cancelable: true, composed: true };
  if (!field.dispatchEvent(new InputEvent("beforeinput", details))) return true;
  checkTarget(deepFocus());
  return deepFocus() === field && document.execCommand(text ? "insertText" : "delete", false, text);
}

// Answers as `filled` does, unless the browser must type the text first.
async function beginFill({ ref, text }) {
  const field = fieldOf(ref);
  const takesText = field.matches("input, textarea") && !["button", "checkbox", "radio", "file"].includes(roleOf(field));
  if (!takesText && !field.isContentEditable) throw new Refusal("NOT_ACTIONABLE", "it takes no text; use click, select or upload");
  const ready = field.readOnly ? { wait: "read-only" } : focus({ ref: refOf(field) });
  if (ready.wait) return ready;
  if (SET_NOT_TYPED.has(field.type)) {
    field.value = text;
    announce(field);
    return filled({ ref, text });
  }
  if (takesText) field.select();
  else getSelection().selectAllChildren(field);
  arm({});
  if (!takesText || !insertAtOnce(field, text)) return { needsTyping: true };
  await new Promise((resolve) => setTimeout(resolve)); // after what the page's handlers put off
  return filled({ ref, text });
}

// A page may respell a value, as phone numbers are, so only letters and digits must be kept.
function filled({ ref, text }) {
  if (disarm().withheld) return { withheld: true };
  if (!entries.get(ref).element.deref()?.isConnected) return {}; // the page answered by replacing it
  const field = fieldOf(ref);
  const value = heldText(field);
  if (value === text || isSecret(field)) return {};
  const core = (spelling) => spelling.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return { instead: clip(value, MAX_VALUE), lost: core(text) ? !core(value).includes(core(text)) : value.trim() !== text.trim() };
}

function select({ ref, option }) {
  const list = fieldOf(ref);
  if (!(list instanceof HTMLSelectElement)) throw new Refusal("NOT_ACTIONABLE", "it is no select element; click it, then its option");
  if (isDisabled(list)) return { wait: "disabled" };
  const options = [...list.options];
  const chosen = options.find((one) => one.label === option) ?? options.find((one) => one.value === option);
  if (!chosen || isDisabled(chosen))
    throw new Refusal("TARGET_NOT_FOUND", `it has no enabled option ${quote(option)}: ${statesOf(list).join(" ")}`);
  chosen.selected = true;
  announce(list);
  if (!chosen.selected && chosen.isConnected) throw new Refusal("NO_EFFECT", "the page undid the choice");
  return { selected: chosen.label };
}

function fileField({ ref, count }) {
  const field = fieldOf(ref);
  if (field.type !== "file" || isDisabled(field)) throw new Refusal("NOT_ACTIONABLE", "it is no enabled file field; try the selector input[type=file]");
  if (count > 1 && !field.multiple) throw new Refusal("NOT_ACTIONABLE", "it takes one file");
  return refOf(field);
}

function scroll({ ref, dx, dy }) {
  const page = document.scrollingElement;
  let box = ref ? elementOf(ref) : page;
  if (ref && !dx && !dy) {
    bringIntoView(box);
    return { y: Math.round(page.scrollTop), height: page.scrollHeight };
  }
  for (; box; box = parentOf(box)) {
    if (!(box instanceof Element)) continue;
    const before = [box.scrollLeft, box.scrollTop].join();
    box.scrollBy({ left: dx, top: dx || dy ? dy : innerHeight * 0.9, behavior: "instant" });
    if (before !== [box.scrollLeft, box.scrollTop].join()) return { y: Math.round(box.scrollTop), height: box.scrollHeight };
  }
  throw new Refusal("NO_EFFECT", "it scrolls no further that way");
}
