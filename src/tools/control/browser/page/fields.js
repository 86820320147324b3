// Putting values into fields, and telling why a form was not sent.

function announce(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// These are set, not typed, and take one spelling whatever the page shows (HTML, 4.10.5.1).
const FORMATS = new Map(
  Object.entries({
    date: "YYYY-MM-DD", time: "HH:MM", "datetime-local": "YYYY-MM-DDTHH:MM", month: "YYYY-MM", week: "YYYY-Www",
    color: "#rrggbb", range: "",
  }),
);
const fieldOf = (ref) => (elementOf(ref) instanceof HTMLLabelElement && elementOf(ref).control) || elementOf(ref);

// Input from the browser waits for the page to paint. The editing command does not, but sends no `beforeinput`.
function insertAtOnce(field, text) {
  const details = { inputType: "insertText", data: text, bubbles: true, cancelable: true, composed: true };
  if (!field.dispatchEvent(new InputEvent("beforeinput", details))) return true;
  checkTarget(deepFocus());
  return deepFocus() === field && document.execCommand(text ? "insertText" : "delete", false, text);
}

function checkFormat(field, text) {
  const trial = Object.assign(document.createElement("input"), { type: field.type, value: text });
  const fits = field.type === "color" ? trial.value === text.toLowerCase() : trial.value || !text;
  if (!fits) throw new Refusal("BAD_FORMAT", `it takes ${FORMATS.get(field.type)}, not ${quote(text)}`);
}

const TOGGLES = words("checkbox radio switch menuitemcheckbox");
const isOn = (box) => box.checked ?? box.ariaChecked === "true";

function wantsOn(text) {
  if (!/^(true|false|on|off|yes|no)$/i.test(text)) throw new Refusal("BAD_FORMAT", `it takes true or false, not ${quote(text)}`);
  return /^(true|on|yes)$/i.test(text);
}

function toggled({ ref, text }) {
  return { lost: entries.get(ref).element.deref()?.isConnected && isOn(fieldOf(ref)) !== wantsOn(text) };
}

// Answers as `filled` does, unless the browser must type the text or click first.
async function beginFill({ ref, text }) {
  const field = fieldOf(ref);
  if (field instanceof HTMLSelectElement) return select({ ref, option: text });
  if (TOGGLES.has(roleOf(field))) return isOn(field) === wantsOn(text) ? {} : { needsClick: true };
  const takesText = field.matches("input, textarea") && !["button", "checkbox", "radio", "file"].includes(roleOf(field));
  if (!takesText && !field.isContentEditable) throw new Refusal("NOT_ACTIONABLE", "it takes no text; use click, select or upload");
  const ready = field.readOnly ? { wait: "read-only" } : focus({ ref: refOf(field) });
  if (ready.wait) return ready;
  if (FORMATS.has(field.type)) {
    checkFormat(field, text);
    field.value = text;
    announce(field);
    return filled({ ref, text });
  }
  if (takesText) field.select();
  else getSelection().selectAllChildren(field);
  arm({});
  // The browser holds only a person's input to `minlength`.
  if (!takesText || field.minLength > 0 || !insertAtOnce(field, text)) return { needsTyping: true };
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

let attempt = null; // to submit a form, by the latest action

// Scripts also check fields as one types, so only a complaint that follows a button or Enter blocks a submit.
function watchSubmits(root, listen) {
  let asked = false;
  listen(root, "click keydown", (event) => {
    const isButton = (node) => node instanceof Element && roleOf(node) === "button";
    asked = event.type === "click" ? event.composedPath().some(isButton) : event.key === "Enter";
  });
  listen(root, "submit", ({ target }) => (attempt ??= { form: target, refused: new Set() }));
  listen(root, "invalid", ({ target }) => {
    if (!asked) return;
    attempt ??= { form: target.form, refused: new Set() };
    attempt.refused.add(target);
  });
}

const MAX_BLOCKING_FIELDS = 10;

// A form that checks itself marks its fields instead. If it also sent a request, nothing blocked it.
async function blockingFields({ sent }) {
  const { form, refused } = attempt ?? {};
  attempt = null;
  if (!refused?.size && (sent || !form)) return [];
  if (!refused.size) await nextFrame().then(nextFrame);
  const fields = refused.size ? [...refused] : [...form.querySelectorAll("[aria-invalid=true]")];
  return fields.slice(0, MAX_BLOCKING_FIELDS).map((field) => {
    const notes = field.ariaErrorMessageElements ?? field.ariaDescribedByElements ?? [];
    const why = field.validationMessage || squeeze(notes.map((note) => textOf(note)).join(" ")) || "invalid";
    return `${labelOf(field)} [${refOf(field)}]: ${clip(why, 200)}`.toWellFormed();
  });
}
