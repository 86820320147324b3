// The only way from recorded text to the page. It makes text nodes, and never markup.

const HIDDEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu;
const TONES = {
  good: "match allow allowed ran ok pass passed met complete approved execute",
  bad: "drift deny denied declined error fail failed unmet rejected refused escalate",
  warn: "unverifiable hold held clarify uncertain blocked changed",
};

/** Shows what could disguise a command, such as a direction override. @param {string} text */
const visible = (text) => text.replace(HIDDEN, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {...Child} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  for (const child of children) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(String(child)));
  }
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} text */
export const say = (text) => byId("status").replaceChildren(visible(text));

/** @param {unknown} error */
export function complain(error) {
  if (error instanceof Error && error.name !== "AbortError") say(error.message);
}

/** @param {string} word */
export const tone = (word) =>
  Object.entries(TONES).find(([, words]) =>
    words.split(" ").includes(word.toLowerCase().replace(/ .*/, "")),
  )?.[0] ?? "";

/** @param {string} word */
export const badge = (word) => h("span", { className: `badge ${tone(word)}` }, word);

/** @param {...Child} children */
export const dim = (...children) => h("span", { className: "dim" }, ...children);

/** @param {...Child} children */
export const card = (...children) => h("div", { className: "card" }, ...children);

/** @param {...Child} children */
export const row = (...children) => h("div", { className: "row" }, ...children);

/** @param {string} text */
export const empty = (text) => h("p", { className: "card empty" }, text);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** The time alone if it is today's. @param {string | number} time */
export function when(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString()
    : date.toLocaleString();
}

/** @param {string[]} columns @param {Child[][]} rows */
export function table(columns, rows) {
  const head = h("tr", {}, ...columns.map((column) => h("th", { scope: "col" }, column)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, ...body));
}

/** @param {string} label @param {() => Promise<void>} work @param {Partial<HTMLButtonElement>} [properties] */
export const button = (label, work, properties) =>
  h("button", { type: "button", onclick: () => work().catch(complain), ...properties }, label);

/**
 * A list that keeps the elements of unchanged items, and with them the focus and what was unfolded.
 * @template Item
 * @param {HTMLElement} root
 * @param {(item: Item) => HTMLElement} draw
 * @param {string} whenEmpty
 */
export function liveList(root, draw, whenEmpty) {
  /** @type {Map<string, HTMLElement>} */
  let drawn = new Map();
  return (/** @type {Item[]} */ items) => {
    drawn = new Map(
      items.map((item) => {
        const key = JSON.stringify(item);
        return [key, drawn.get(key) ?? draw(item)];
      }),
    );
    /** @type {Set<Element>} */
    const wanted = new Set(items.length ? drawn.values() : [empty(whenEmpty)]);
    for (const child of [...root.children]) if (!wanted.has(child)) child.remove();
    [...wanted].forEach((element, index) => {
      if (root.children[index] !== element) root.insertBefore(element, root.children[index] ?? null);
    });
  };
}
