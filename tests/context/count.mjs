// Reads a JSON array of texts, and prints how many o200k tokens each has.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { encode } = createRequire(`${process.argv[2]}/`)("gpt-tokenizer/encoding/o200k_base");
const texts = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => encode(text, { disallowedSpecial: new Set() }).length)));
