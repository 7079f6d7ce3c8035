// Reaching the dashboard as a company would: with a JWT, and through a proxy.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { after, before, it } from "node:test";

import { downloadCsv, expectTexts, launchBrowser, press, signIn, visit } from "./browser.js";
import { serve } from "./service.js";
import { startUpstream } from "./upstream.js";

const ISSUER = "https://sso.example.com";
const PREFIX = "/tools/pagewarden";
const keys = generateKeyPairSync("ed25519");

function jwt(seconds) {
  const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const exp = Math.ceil(Date.now() / 1000) + seconds;
  const claims = { iss: ISSUER, aud: "pagewarden", sub: "ann", exp };
  const signed = `${encoded({ alg: "EdDSA", kid: "k1" })}.${encoded(claims)}`;
  return `${signed}.${sign(null, Buffer.from(signed), keys.privateKey).toString("base64url")}`;
}

let browser, upstream, service, owner;
const strays = [];

// Serves the issuer's keys, and the service under a path and with its own Host.
const front = createServer((request, response) => {
  const { url, method, headers } = request;
  if (url === "/keys") {
    return response.end(
      JSON.stringify({ keys: [{ ...keys.publicKey.export({ format: "jwk" }), kid: "k1" }] }),
    );
  }
  if (!url.startsWith(`${PREFIX}/`)) {
    strays.push(url);
    return response.writeHead(404).end();
  }
  const { hostname, port, host } = new URL(service.url);
  const path = url.slice(PREFIX.length);
  const onward = httpRequest(
    { hostname, port, path, method, headers: { ...headers, host } },
    (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  );
  request.pipe(onward.on("error", () => response.destroy()));
});
const frontOrigin = () => `http://127.0.0.1:${front.address().port}`;

before(async () => {
  browser = await launchBrowser();
  upstream = await startUpstream();
  await once(front.listen(0, "127.0.0.1"), "listening");
  const sso = {
    issuer: ISSUER,
    audience: "pagewarden",
    jwks_url: `${frontOrigin()}/keys`,
    algorithms: ["EdDSA"],
  };
  service = await serve(
    { projects: upstream.source("projects") },
    { owner: ["agent"] },
    {
      issuers: { sso },
      principals: {
        ann: { jwt: { issuer: "sso", subject: "ann" }, roles: ["observer"], sources: [] },
      },
      http_origins: [frontOrigin()],
    },
  );
  owner = service.as("owner");
});
after(async () => {
  await browser?.close();
  upstream?.stop();
  front.close();
  front.closeAllConnections();
  await service?.stop();
});

it("signs in with a JWT, asks for another once it expires, and returns to the same page", async () => {
  const url = `${service.url}#/scan?id=${await owner.scan("projects")}`;
  await visit(browser, { url, token: jwt(-60) }, async (page) => {
    assert.match(
      await page.getByRole("alert").innerText(),
      /^The service did not accept the token.*expired/,
    );
    await signIn(page, jwt(3600));
    await expectTexts(page, ".identity > span", ["ann · observer"]);
    await expectTexts(page, ".claim .badge", ["Complete"]);

    // Signing in with one this short could race its expiry.
    await page.evaluate((token) => sessionStorage.setItem("pagewarden.token", token), jwt(1));
    assert.match(
      await page.getByRole("alert").innerText(),
      /^The service no longer accepts the token.*expired/,
    );
    assert.equal(await page.locator(".claim").count(), 0);
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
    await signIn(page, jwt(3600));
    await expectTexts(page, ".claim .badge", ["Complete"]);
  });
});

it("works under a proxy's path, and asks for nothing outside it", async () => {
  await owner.scan("projects", { budget: { max_pages: 1 } });
  await visit(browser, { url: `${frontOrigin()}${PREFIX}/`, token: owner.token }, async (page) => {
    await page.getByRole("link", { name: "Sources" }).click();
    await page.locator(".sum [data-label=Partial] a").click();
    await page.locator(".scans a").click();
    assert.equal((await downloadCsv(page, page)).text.match(/^\d+/gm).length, 10);
    await press(page, "Cancel scan…");
    await press(page, "Cancel the scan");
    await page.locator(".claim code", { hasText: "CANCELLED" }).waitFor();
    assert.ok(await page.locator(".brand img").evaluate((icon) => icon.naturalWidth > 0));
  });
  assert.deepEqual(strays, []);
});
