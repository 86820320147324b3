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

function aimAtPoint({ x, y }) {
  const inView = x >= scrollX && x < scrollX + innerWidth && y >= scrollY && y < scrollY + innerHeight;
  if (!inView) scrollTo({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
  return checked({ x: x - scrollX, y: y - scrollY });
}

async function aim({ ref, needsEnabled, point: given }) {
  if (needsEnabled && isDisabled(elementOf(ref))) return { wait: "disabled" };
  if (given) return aimAtPoint(given);
  const element = elementOf(ref);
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

function outOfFrame(frame, x, y) {
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = box.width / frame.offsetWidth;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + x) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop) + y) * scale,
  };
}

function showBox({ ref }) {
  const element = elementOf(ref);
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  return isVisible(element) && width >= 1 && height >= 1 ? { x, y, width, height } : { wait: "hidden" };
}

function throughFrame({ ref, x, y }) {
  const frame = elementOf(ref);
  const point = outOfFrame(frame, x, y);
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
  attempt = null;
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
    if (!isBarred(deepFocus())) return;
    state.withheld = true;
    cancel(event);
  });
  for (const field of document.querySelectorAll("input[type=password]")) isSecret(field);
  for (const root of new Set([document, element ? element.getRootNode() : document])) {
    state.observer.observe(root, EVERY_CHANGE);
    listen(root, "input change submit reset invalid beforetoggle scroll play pause copy drop", noteChange);
    watchSubmits(root, listen);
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
