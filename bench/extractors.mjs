// For extraction.py: reads paths from standard input, and prints Readability's milliseconds for each.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(`${process.argv[2]}/`);
const { Readability } = require("@mozilla/readability");
const { JSDOM, VirtualConsole } = require("jsdom");

for await (const path of createInterface({ input: process.stdin })) {
  const html = readFileSync(path, "utf8");
  const start = performance.now();
  const { window } = new JSDOM(html, { virtualConsole: new VirtualConsole() });
  new Readability(window.document).parse();
  console.log(performance.now() - start);
  window.close();
}
