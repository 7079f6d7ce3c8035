// A client that was set up wrongly says what to do, against the real service.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, Code, ErrorReason } from "pagewarden";

import { all, connect, setting } from "./support.js";

for (const [name, address, tls, message] of [
  ["no service", "CLOSED_ADDRESS", false, /pagewarden serve/],
  ["TLS to a plain service", "PLAIN_ADDRESS", true, /Leave out the option tls/],
  ["plain text to a TLS service", "ADDRESS", false, /pass tls: true/],
  ["a private CA", "ADDRESS", true, /pass tls: \{ ca \}/],
] as const) {
  test(name, async () => {
    const client = new Client(setting(address), { tls, patienceMs: 200 });
    await assert.rejects(all(client.sources()), { code: Code.Unavailable, message });
    await assert.rejects(all(client.watch("scan")), { code: Code.Unavailable, message });
  });
}

test("a URL", () => {
  assert.throws(() => new Client(`http://${setting("PLAIN_ADDRESS")}`), /with no "http:\/\/"/);
});

test("no token", async () => {
  const reason = ErrorReason.UNAUTHENTICATED;
  await assert.rejects(all(connect("").sources()), { reason, message: /pass the option token/ });
  await assert.rejects(all(connect("wrong").sources()), { reason, message: /not known$/ });
});
