// Starts an MCP server with the official client, then makes one call for each line of standard input.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
for await (const line of createInterface({ input: process.stdin })) {
  const call = JSON.parse(line);
  const asked = call.name ? client.callTool(call, undefined, { timeout: 120000 }) : client.listTools();
  console.log(JSON.stringify(await asked.catch((e) => ({ isError: true, content: [{ type: "text", text: e.message }] }))));
}
await client.close();
