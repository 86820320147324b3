// For ci.py: prints the milliseconds that axe-core takes, parsing included, for each page in a folder.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [axeFolder, jsdomFolder, pages] = process.argv.slice(2);
const axe = createRequire(axeFolder)("axe-core");
const { JSDOM, VirtualConsole } = createRequire(jsdomFolder)("jsdom");

for (const name of readdirSync(pages)) {
  const start = performance.now();
  const options = { runScripts: "outside-only", virtualConsole: new VirtualConsole() };
  const { window } = new JSDOM(readFileSync(`${pages}/${name}`), options);
  const parsed = performance.now();
  window.eval(axe.source);
  const loaded = performance.now();
  await window.axe.run({ preload: false, iframes: false, rules: { "color-contrast": { enabled: false } } });
  console.log(parsed - start + performance.now() - loaded);
  window.close();
}
