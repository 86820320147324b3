import { ask } from "./api.js";
import { badge, button, card, dim, h, row, say, table } from "./dom.js";

const PICTURE_WIDTH = 384;

/** Each kernel's options, with their first values. @type {Record<string, Record<string, number>>} */
const KERNELS = {
  dither: { matrix: 4, levels: 4 },
  "pixel-sort": { threshold: 128 },
  harmonograph: {},
  lights: {},
};

async function probeSignals() {
  const { gpu } = /** @type {{ gpu?: Gpu }} */ (/** @type {unknown} */ (navigator));
  const adapter = await gpu?.requestAdapter().catch(() => null);
  return {
    "navigator.gpu": Boolean(gpu),
    wgsl_shader_module: Boolean(adapter),
    gpu_buffer_budget: Boolean(adapter?.limits.maxBufferSize),
    webgl2_context: Boolean(h("canvas").getContext("webgl2")),
    canvas2d_context: Boolean(h("canvas").getContext("2d")),
    file_artifact: true,
  };
}

/** @param {Answers["kernel"]} result @param {string} alt */
async function drawPicture({ picture, media_type, renderer }, alt) {
  const bytes = Uint8Array.from(atob(picture), (char) => char.charCodeAt(0));
  const src = URL.createObjectURL(new Blob([bytes], { type: media_type }));
  const image = h("img", { src, alt, className: "picture" });
  await image.decode().finally(() => URL.revokeObjectURL(src));
  if (renderer === "static-artifact-receipt") return image;

  // A PNG keeps its own pixels. An SVG has none, so it gets the screen's.
  const width = media_type === "image/png" ? image.naturalWidth : PICTURE_WIDTH * devicePixelRatio;
  const height = (width * image.naturalHeight) / image.naturalWidth;
  const canvas = h("canvas", { width, height, role: "img", ariaLabel: alt, className: "picture" });
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
  return canvas;
}

/** @param {PassedOver} renderer */
function whyPassedOver({ missing, implemented }) {
  const lacks = missing.length ? `The browser lacks ${missing.join(", ")}.` : "The browser offers it.";
  return implemented ? lacks : `${lacks} Telos does not implement it.`;
}

/** @param {Answers["kernel"]} result @param {string} kernel */
async function drawResult(result, kernel) {
  const checks = result.checks.map(({ check, verdict }) => [check, badge(verdict)]);
  const passedOver = result.passed_over.map((one) => [
    one.renderer,
    h("div", {}, whyPassedOver(one), h("div", {}, dim(one.code))),
  ]);
  return [
    card(
      row(badge(result.verdict), h("h2", {}, result.claim)),
      await drawPicture(result, `The ${kernel} kernel's picture`),
      table(["Check", "Verdict"], checks),
      dim(`This does not prove ${result.does_not_prove}.`),
    ),
    card(
      h("h2", {}, `Drawn by ${result.renderer}`),
      table(["Passed over", "Why"], passedOver),
      dim(`Recorded as ${result.receipt_id}`),
    ),
  ];
}

/** @type {View} */
export const kernels = {
  title: "Kernels",
  about: "Run one of the lab's kernels on its example. The choice of renderer is recorded.",
  async open(root) {
    const kernel = h("select", {}, ...Object.keys(KERNELS).map((name) => h("option", {}, name)));
    const options = row();
    const result = h("div", { ariaLive: "polite" });
    /** @type {ReturnType<typeof probeSignals> | undefined} */
    let signals;
    const showOptions = () =>
      options.replaceChildren(
        ...Object.entries(KERNELS[kernel.value] ?? {}).map(([name, value]) =>
          h("label", {}, `--${name}`, h("input", { type: "number", name, value })),
        ),
      );
    const run = async () => {
      const name = kernel.value;
      const given = [...options.querySelectorAll("input")].filter((input) => input.value);
      const args = Object.fromEntries(given.map((input) => [input.name, input.valueAsNumber]));
      say("");
      result.replaceChildren();
      signals ??= probeSignals();
      const answer = await ask("kernel", { ...args, kernel: name, signals: await signals });
      result.replaceChildren(...(await drawResult(answer, name)));
    };
    kernel.onchange = showOptions;
    showOptions();
    const start = button("Draw", run, { className: "primary" });
    root.append(
      h("div", { className: "row fields" }, h("label", {}, "Kernel", kernel), options, start),
      result,
    );
    return undefined;
  },
};
