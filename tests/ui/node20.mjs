// The conformance suite imports fs.globSync, which Node has from 22 on, for a command that these tests do not use.
import { register } from "node:module";

const fs = `export * from "node:fs"; export { default } from "node:fs"; export const globSync = undefined;`;
const hook = `export const resolve = (name, context, next) =>
  name === "fs" ? { url: ${JSON.stringify(`data:text/javascript,${fs}`)}, shortCircuit: true } : next(name, context);`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
