// The page of a scan of many walks.
import assert from "node:assert/strict";
import { after, before, beforeEach, it } from "node:test";

import { Forge } from "../mcp/forge.js";
import { Upstream } from "../mcp/upstream.js";
import { expectTexts, fact, launchBrowser, press, region, visit } from "./browser.js";
import { serve } from "./service.js";

let browser, forge, upstream, service;

before(async () => {
  browser = await launchBrowser();
  forge = await Forge.start();
  upstream = await Upstream.start();
  const sources = { ...forge.sources, tickets: upstream.splittable };
  service = await serve(sources, { owner: ["agent"], observer: ["observer"] });
});
beforeEach(() => forge.denied.add("acme/vault"));
after(async () => {
  await browser?.close();
  forge?.stop();
  upstream?.stop();
  await service?.stop();
});

it("shows coverage, gaps, sources and items, and parameters only to the owner", async () => {
  const owner = service.as("owner");
  const id = await owner.scan("repos", {
    query: {
      across: ["orgs"],
      with: ["protections"],
      where: [{ field: "_with.protections", op: "empty" }],
    },
    budget: { max_pages: 100 },
  });
  await owner.seal(id, "protect");
  const open = (name, body) =>
    visit(browser, { url: `${service.url}#/scan?id=${id}`, token: service.as(name).token }, body);

  await open("owner", async (page) => {
    await expectTexts(page, ".shares:not(.worklist *) li", [
      "11 walks",
      "10 exhaustive",
      "0 unproven",
      "1 failed",
      "0 pending",
    ]);
    await expectTexts(page, ".undecided", ["1 record undecided."]);
    const bar = page.getByRole("img", { name: "11 walks" });
    const [whole, failed] = [await bar.boundingBox(), await bar.locator(".failed").boundingBox()];
    assert.equal(Math.round(whole.width / failed.width), 11);
    await expectTexts(page, ".gaps .walk :is(b, code)", [
      "protections",
      "owner=acme",
      "repo=vault",
    ]);
    await expectTexts(page, ".gaps .reason :is(code, .tag)", ["UPSTREAM_DENIED", "HTTP 403"]);
    assert.match(await fact(page, "Stop").innerText(), /^INCOMPLETE_COVERAGE/);
    assert.equal(await fact(page, "Across").innerText(), "orgs");

    const sources = await page.locator(".journal .source").allTextContents();
    assert.equal(sources.length, forge.paths.length);
    assert.deepEqual([...new Set(sources)].sort(), ["orgs", "protections", "repos"]);
    await expectTexts(page, ".journal .tag", [
      "Incomplete coverage",
      "walk failed: upstream denied",
    ]);
    assert.match(await page.locator(".timeline").innerText(), /Failures 1\b.*Events 1\b/s);

    await page.getByRole("link", { name: "Review for approval" }).click();
    await page.locator(".items").waitFor();
    assert.deepEqual((await page.locator(".items .params").allTextContents()).sort(), [
      "org=acme",
      "org=acme",
      "org=labs",
    ]);
  });

  await open("observer", async (page) => {
    await expectTexts(page, ".gaps .walk", ["protections"]);
    assert.doesNotMatch(await page.locator("main").textContent(), /vault/);
    const coverage = region(page, "Coverage");
    assert.match(await coverage.innerText(), /owner can try.*owner may see which lists/s);
    assert.equal(await coverage.getByRole("button").count(), 0);
  });
});

for (const background of [true, false]) {
  it(`tries the gaps of a scan again ${background ? "in the background" : "on demand"}`, async () => {
    const owner = service.as("owner");
    const query = { across: ["orgs"], with: ["protections"] };
    const started = await owner.start("repos", { query, background, budget: { max_pages: 100 } });
    const id = started.scan_id;
    await owner.json("pages", { ref: started.next_ref, min_records: 100, peek: true });
    await visit(
      browser,
      { url: `${service.url}#/scan?id=${id}`, token: owner.token },
      async (page) => {
        await press(page, "Try failed walks again…");
        forge.denied.clear();
        forge.paths = [];
        await press(page, "Try again");
        await expectTexts(page, ".claim .badge", ["Complete"]);
        await expectTexts(page, ".gaps", []);
        await page.getByText("7 records kept.").waitFor();
        assert.deepEqual(forge.paths, ["/api/repos/acme/vault/protections"]);
        assert.equal((await owner.json(`scans/${id}`)).status.progress.records_delivered, 0);
      },
    );
  });
}

it("pages through every gap", async () => {
  const owner = service.as("owner");
  const absent = Array.from({ length: 23 }, (_, index) => `absent-${index}`);
  const id = await owner.scan("repos", {
    query: { each: { org: absent } },
    budget: { max_pages: 100 },
  });
  await visit(
    browser,
    { url: `${service.url}#/scan?id=${id}`, token: owner.token },
    async (page) => {
      const shown = () => page.locator(".gaps .walk code").allTextContents();
      await page.getByText("1 to 20 of 23").waitFor();
      const first = await shown();
      await press(region(page, "Coverage"), "Next");
      await page.getByText("21 to 23 of 23").waitFor();
      assert.deepEqual(
        [...first, ...(await shown())].sort(),
        absent.map((org) => `org=${org}`).sort(),
      );
    },
  );
});

it("shows how a list was split", async () => {
  const owner = service.as("owner");
  const id = await owner.scan("tickets", {
    query: { parallel: true },
    budget: { max_pages: 100, max_records: 5000 },
  });
  await visit(
    browser,
    { url: `${service.url}#/scan?id=${id}`, token: owner.token },
    async (page) => {
      assert.match(await fact(page, "Split").innerText(), /^tickets into \d+ ranges of \/id, by /);
      assert.match(await page.locator(".shares").innerText(), /\b0 failed/);
      await page.getByLabel("Entries to show").selectOption("No routine requests");
      await expectTexts(page, ".journal .status", []);
      const ranges = page.locator(".journal .ranges").last();
      await ranges.locator("summary").click();
      assert.match(await ranges.innerText(), /\/id until \d+/);
    },
  );
});
