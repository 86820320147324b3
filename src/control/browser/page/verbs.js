// What frame.c calls.

const verbs = {
  locate, snapshot, markup, isPresent, mask, unmask, aim, throughFrame, arm, disarm, outcome,
  focus, beginFill, filled, select, fileField, scroll, refOf,

  adopt: (root) => Boolean(closedRoots.set(root.host, root)),
  describe: ({ ref }) => ({ label: labelOf(elementOf(ref)), href: elementOf(ref).getAttribute("href") }),
  isHarmless: () => !queryAll(FIELDS).some(isSecret) && !queryAll(TERMINALS).length,

  check({ ref }) {
    checkTarget(elementOf(ref));
    return true;
  },

  focused() {
    const element = deepFocus();
    const mayHide = !element.matches("input, textarea, select, button");
    return { ref: refOf(element), isFrame: isFrame(element), mayHide };
  },

  async fetch({ url, method = "POST", body }) {
    const headers = body ? { "content-type": "application/json" } : {};
    const response = await fetch(url, { method, body, headers, mode: "same-origin" });
    return { status: response.status, text: await response.text() };
  },
};

const telos = {
  hello: () => ({ origin: self.origin, title: clip(document.title, 300).toWellFormed() }),
  element: elementOf,

  async run(name, given, origin, firstRef) {
    nextRef = Math.max(nextRef, firstRef);
    try {
      if (origin !== self.origin) throw new Refusal("OUT_OF_SCOPE", "the frame went to another origin meanwhile");
      return { value: await verbs[name](given), nextRef };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { reason: error.reason, message: error.message, nextRef };
    }
  },
};

globalThis[Symbol.for("telos")] = telos;
return telos.hello();
