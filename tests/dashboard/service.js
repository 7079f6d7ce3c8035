// Runs the real binary, and calls its JSON API as one principal or another.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

// Resolves when the program prints a line that `ready` matches, to the address that it captures.
export async function launch(args, ready, env = {}) {
  const child = spawn(process.env.PAGEWARDEN, args, { env: { ...process.env, ...env } });
  const closed = once(child, "close");
  let log = "";
  const address = await new Promise((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        log += `${line}\n`;
        if (ready.test(line)) resolve(line.match(ready)[1]);
      });
    }
    closed.then(() => reject(new Error(`the service ended:\n${log}`)), reject);
  });
  const stop = async () => {
    child.kill("SIGTERM");
    assert.deepEqual(await closed, [0, null], log);
  };
  return { url: `http://${address}/`, stop };
}

function client(url, token) {
  async function call(path, body) {
    const response = await fetch(`${url}v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return text;
  }
  const json = async (path, body) => JSON.parse(await call(path, body));
  const start = (source, { query, ...rest } = {}) =>
    json("scans", { query: { source, ...query }, ...rest });
  const stopped = (id) => call(`scans/${id}/watch`);
  return {
    token,
    json,
    stopped,
    // Leaves the scan open, with no request sent.
    start,
    // Runs a scan until it stops, and gives its id.
    async scan(source, request) {
      const { scan_id: id } = await start(source, { ...request, background: true });
      await stopped(id);
      return id;
    },
    seal: async (id, job) => (await json("worklists", { scan_id: id, job })).worklist.worklist_id,
  };
}

// `roles` has the principals' roles by name. With none, there is only the local caller.
// `more` has further keys of the configuration.
export async function serve(sources, roles = {}, more = {}) {
  const tokens = Object.fromEntries(Object.keys(roles).map((name) => [name, randomUUID()]));
  const env = {};
  const config = { listen: "127.0.0.1:0", http_listen: "127.0.0.1:0", sources, ...more };
  for (const [index, name] of Object.keys(roles).entries()) {
    env[`TOKEN_${index}`] = tokens[name];
    config.principals ??= {};
    config.principals[name] = {
      token: { env: `TOKEN_${index}` },
      roles: roles[name],
      sources: roles[name].includes("agent") ? Object.keys(sources) : [],
    };
  }
  const folder = mkdtempSync(join(tmpdir(), "pagewarden-dashboard-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const path = join(folder, "pagewarden.yaml");
  writeFileSync(path, JSON.stringify(config));
  const service = await launch(["serve", "--config", path], /"http": ?"([^"]+)"/, env);
  return { ...service, as: (name) => client(service.url, tokens[name]) };
}
