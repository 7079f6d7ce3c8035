// Puts faults in front of the MCP tests' paginated API. A path is /FAULT/COLLECTION.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

import { Upstream } from "../mcp/upstream.js";

export const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b>`;

// As upstream writes them, since JavaScript would round the number.
const ODD_RECORDS = [
  `{"id":9007199254740993,"text":"=1+1","=name":-5,"2":{"a": [1.10, "}"]}}`,
  `{"id":2,"text":" @cmd","=name":"-5","late":null}`,
  JSON.stringify({ id: 3, text: `é, "quoted"\n${MARKUP}` }),
  JSON.stringify({ id: 4, text: `a-b;=1;"+2\n@c` }),
];

export async function startUpstream() {
  const api = await Upstream.start();
  const attempts = new Map();

  // Gives the status, headers and body.
  async function answer({ pathname, search, searchParams }) {
    const [, fault, collection] = pathname.split("/");
    const attempt = (attempts.get(pathname + search) ?? 0) + 1;
    attempts.set(pathname + search, attempt);
    const offset = Number(searchParams.get("cursor")?.replace("from-", "") ?? 0);
    if (fault === "odd") return [200, {}, `{"data":[${ODD_RECORDS}],"next_cursor":null}`];
    if (fault === "item") {
      return collection === "2" ? [404, {}, ""] : [200, {}, `{"id":${collection}}`];
    }
    if (fault !== "stumbling") await sleep(20 + ((offset * 7) % 90));
    else if (offset === 3 && attempt === 1) return [429, {}, ""];
    if (fault === "stalling" && offset > 0) return [429, { "Retry-After": "600" }, ""];
    if (fault === "flaky" && attempt % 2 === 1) {
      if (offset % 70 === 10) return [503, {}, ""];
      if (offset % 70 === 20) return [429, {}, ""];
    }
    if (fault === "throttling" && offset >= 300) return [429, { "Retry-After": "900" }, ""];
    if (fault === "markup") return [200, { "X-Request-Id": MARKUP }, `{"error":"<b>bold</b>"}`];
    const reply = await fetch(`${api.origin}/${collection}${search}`);
    const body = await reply.text();
    if (fault === "doubted") return [200, {}, body.replace("{", '{"timed_out":true,')];
    const stuck = fault === "looping" && offset > 0;
    return [reply.status, {}, stuck ? body.replace(/from-\d+/, `from-${offset}`) : body];
  }

  const server = createServer(async (request, response) => {
    const [status, headers, body] = await answer(new URL(request.url, api.origin)).catch(() => [
      502,
    ]);
    response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    // `projects` has 25 records in three pages, and `tickets` 10,000 in a hundred.
    source: (collection, fault, overrides = {}) => ({
      ...api.sources[collection],
      ...(fault && { url: `http://127.0.0.1:${server.address().port}/${fault}/${collection}` }),
      params: { state: {}, label: {} },
      ...overrides,
    }),
    stop() {
      server.close();
      server.closeAllConnections();
      api.stop();
    },
  };
}
