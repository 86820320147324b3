// Lists and calls tools with the official TypeScript client. The plan comes on standard input.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const plan = JSON.parse(readFileSync(0, "utf8"));
const require = createRequire(plan.tools_folder + "/");
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const options = plan.newest ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "test", version: "1" }, options);
await client.connect(new StdioClientTransport({ ...plan.server, env: process.env }));
const listed = (await client.listTools()).tools.map((tool) => tool.name);
const results = {};
for (const name of listed) results[name] = await client.callTool({ name, arguments: plan.calls[name] });
console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), results }));
await client.close();
