// The list of scans, polling, the sources page and the demo.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";

import { expectTexts, launchBrowser, pollNow, visit } from "./browser.js";
import { launch, serve } from "./service.js";
import { startUpstream } from "./upstream.js";

const PURPOSES = ".scans .subject .muted";
const isListing = ({ pathname }) => pathname === "/v1/scans";

describe("the list of scans", () => {
  let browser, upstream, service, ann, bulk;
  const open = (hash, body, options) =>
    visit(browser, { url: service.url + hash, token: ann.token, ...options }, body);
  const asObserver = () => ({ token: service.as("auditor").token });

  before(async () => {
    browser = await launchBrowser();
    upstream = await startUpstream();
    service = await serve(
      {
        projects: upstream.source("projects"),
        unordered: upstream.source("projects", "", { consistency: undefined }),
        flaky: upstream.source("projects", "flaky", { retry: { backoff: "20ms" } }),
        idle: upstream.source("projects"),
      },
      { ann: ["agent"], bulk: ["agent"], live: ["agent"], auditor: ["observer"] },
    );
    [ann, bulk] = [service.as("ann"), service.as("bulk")];
    await bulk.scan("unordered", { purpose: "oldest" });
    for (let i = 0; i < 55; i++) await bulk.scan("projects", { purpose: `bulk ${i}` });
    await ann.scan("flaky", { purpose: "whole" });
    await ann.scan("unordered", { purpose: "no evidence" });
    await ann.scan("projects", { purpose: "cut short", budget: { max_pages: 1 } });
    await ann.start("projects", { purpose: "waiting" });
  });
  after(async () => {
    await browser?.close();
    upstream?.stop();
    await service?.stop();
  });

  it("gives each verdict a word and a shape, and calls only an exhaustive scan complete", () =>
    open("", async (page) => {
      await expectTexts(page, ".scans .badge", ["Open", "Partial", "Unproven", "Complete"]);
      const shapes = await page
        .locator(".scans .shape")
        .evaluateAll((paths) => paths.map((path) => path.getAttribute("d")));
      assert.equal(new Set(shapes).size, 4);
      const rows = await page.locator(".scans tbody tr").allInnerTexts();
      assert.deepEqual(
        rows.map((text) => /\b(complete|all)\b/i.test(text)),
        [false, false, false, true],
      );
      await page.getByRole("link", { name: "unordered" }).click();
      await expectTexts(page, ".claim .badge", ["Unproven"]);
      assert.doesNotMatch(await page.locator("body").innerText(), /\b(complete|all)\b/i);
    }));

  it("filters, and keeps the filters in the URL", () =>
    open(
      "#/scans?principal=ann",
      async (page) => {
        await expectTexts(page, PURPOSES, ["waiting", "cut short", "no evidence", "whole"]);
        await page.getByLabel("State").selectOption("Complete");
        await expectTexts(page, PURPOSES, ["whole"]);
        await page.getByLabel("State").selectOption("Any");
        await page.getByLabel("Source").fill("projects");
        await page.keyboard.press("Enter");
        await expectTexts(page, PURPOSES, ["waiting", "cut short"]);
        await page.getByLabel("Stop reason").selectOption("Page limit exceeded");
        await expectTexts(page, PURPOSES, ["cut short"]);
        assert.equal(
          new URL(page.url()).hash,
          "#/scans?source=projects&principal=ann&stop_reason=PAGE_LIMIT_EXCEEDED",
        );
        await page.reload();
        await expectTexts(page, PURPOSES, ["cut short"]);
        assert.equal(await page.getByLabel("Source").inputValue(), "projects");
        await page.goBack();
        await expectTexts(page, PURPOSES, ["waiting", "cut short"]);
        assert.equal(await page.getByLabel("Stop reason").inputValue(), "");
        await page.getByLabel("Source").fill("absent");
        await page.keyboard.press("Enter");
        await expectTexts(page, ".empty", ["No scans match these filters."]);

        const proto = readFileSync(
          new URL("../../proto/pagewarden/v1/report.proto", import.meta.url),
        );
        assert.deepEqual(
          await page
            .locator("#stop_reason optgroup option")
            .evaluateAll((options) => options.map(({ value }) => value)),
          String(proto).match(/(?<=STOP_REASON_)\w+(?= = [1-9])/g),
        );
      },
      asObserver(),
    ));

  it("pages, and does not take an empty page for an empty list", () =>
    open(
      "#/scans?state=unproven",
      async (page) => {
        const empty = ["Nothing on this page, but older scans may match."];
        await expectTexts(page, ".empty", empty);
        await page.getByRole("button", { name: "Older" }).click();
        await expectTexts(page, PURPOSES, ["oldest"]);
        assert.ok(await page.getByRole("button", { name: "Older" }).isDisabled());
        await page.getByRole("button", { name: "Newer" }).click();
        await expectTexts(page, ".empty", empty);
      },
      { token: bulk.token },
    ));

  it("updates by itself, and keeps focus, typing, selection and scroll", async () => {
    const live = service.as("live");
    const { next_ref: ref } = await live.start("projects", { purpose: "first" });
    await open(
      "",
      async (page) => {
        await expectTexts(page, ".scans .badge", ["Open"]);
        await page.getByLabel("Source").pressSequentially("proj");
        await page.evaluate(() => scrollTo(0, 40));
        await live.json("pages", { ref, min_records: 25 });
        await expectTexts(page, ".scans .badge", ["Complete"]);
        assert.equal(await page.evaluate(() => scrollY), 40);
        await page.keyboard.type("ects");
        assert.equal(await page.getByLabel("Source").inputValue(), "projects");

        await page.keyboard.press("Enter");
        await page.waitForURL(/source=projects/);
        await page.locator("main[aria-busy=false] .scans a").focus();
        await page.locator(PURPOSES).evaluate((node) => getSelection().selectAllChildren(node));
        await live.start("projects", { purpose: "second" });
        await pollNow(page);
        await expectTexts(page, PURPOSES, ["second", "first"]);
        assert.equal(await page.evaluate(() => String(getSelection())), "first");
        assert.equal(await page.locator("tr:nth-child(2) a:focus").count(), 1);
      },
      { token: live.token, viewport: { width: 1200, height: 250 } },
    );
  });

  it("says when what it shows is stale, until a poll succeeds", () =>
    open("", async (page) => {
      await page.locator(".scans").waitFor();
      await page.route(isListing, (route) => route.abort());
      await pollNow(page);
      assert.match(await page.getByRole("alert").innerText(), /^Stale: .*did not answer/);
      assert.equal(await page.locator(".scans tbody tr").count(), 4);
      await page.unroute(isListing);
      await page.getByRole("alert").waitFor({ state: "detached" });
    }));

  it("polls neither in a hidden tab, nor when paused, nor while a poll is under way", () =>
    open(
      "",
      async (page) => {
        await page.locator(".scans").waitFor();
        // From here on polls are counted and held, and time is the test's.
        await page.clock.pauseAt(Date.now() + 600_000);
        const setHidden = async (value) => {
          await page.evaluate(
            (value) => Object.defineProperty(document, "hidden", { value, configurable: true }),
            value,
          );
          await pollNow(page);
        };
        const pollsAfter = async (ms) => {
          await page.clock.runFor(ms);
          return page.evaluate(() => window.polls);
        };
        await setHidden(true);
        // Changing the filter ends any poll under way, and loads once.
        await page.getByLabel("State").selectOption("Open");
        await page.locator("tbody tr:only-child").waitFor();
        await page.evaluate(() => {
          window.polls = 0;
          window.fetch = () => new Promise(() => window.polls++);
        });
        assert.equal(await pollsAfter(10_000), 0);
        await page.getByRole("button", { name: "Pause" }).click();
        await setHidden(false);
        assert.equal(await pollsAfter(10_000), 0);
        await page.getByRole("button", { name: "Go live" }).click();
        await pollNow(page);
        assert.equal(await pollsAfter(10_000), 1);
      },
      { prepare: (page) => page.clock.install() },
    ));

  it("sums each source's scans for an observer that has no sources", () =>
    open(
      "#/sources",
      async (page) => {
        await expectTexts(page, ".sources .subject a", ["flaky", "projects", "unordered"]);
        const { scans } = await service.as("auditor").json("scans");
        assert.match(
          await page.locator(".coverage").innerText(),
          new RegExp(`^Covers the ${scans.length} stored scans that you may list, started since`),
        );
        const figure = (name) => page.locator(`[data-label=${name}]`).first().textContent();
        assert.equal(await figure("Requests"), "5");
        assert.equal(await figure("Retries"), "2");
        assert.equal(await figure("Throttled"), "1");
        const { progress } = scans.find(({ source }) => source === "flaky").status;
        for (const [name, seconds] of Object.entries({
          Mean: parseFloat(progress.upstream_time) / 5,
          Slowest: parseFloat(progress.slowest_request),
          Waited: parseFloat(progress.waited),
        })) {
          const [value, unit] = (await figure(name)).replace(",", "").split(" ");
          assert.ok(Math.abs(value / (unit === "ms" ? 1000 : 1) / seconds - 1) < 0.01, name);
        }
        await page.getByRole("link", { name: "2 unproven" }).waitFor();
        await page.getByRole("link", { name: "1 Page limit exceeded" }).click();
        await expectTexts(page, PURPOSES, ["cut short"]);
      },
      asObserver(),
    ));

  it("says when the sources page leaves older scans out", async () => {
    const { scans } = await ann.json("scans");
    const prepare = (page) =>
      page.route(isListing, (route) =>
        route.fulfill({ json: { scans: Array(250).fill(scans[0]), next_page_token: "more" } }),
      );
    await open(
      "#/sources",
      async (page) => {
        assert.match(
          await page.locator(".coverage").innerText(),
          /^Covers the newest 1,000 stored scans of your own, .* Older scans are not counted/,
        );
        await page.getByText("Not among these scans: flaky, idle, unordered.").waitFor();
      },
      { prepare },
    );
  });

  it("shows the demo's scans with no token", async () => {
    const ready = /^The dashboard is at http:\/\/(.+)\/$/;
    const demo = await launch(["demo", "--serve", "--port", "0"], ready);
    try {
      await visit(browser, { url: demo.url }, async (page) => {
        await page.getByText("Local caller").waitFor();
        await page.locator(".scans a").first().click();
        await page.locator(".journal").waitFor();
        assert.equal(await page.getByRole("button", { name: "Sign out" }).count(), 0);
      });
    } finally {
      await demo.stop();
    }
  });
});
