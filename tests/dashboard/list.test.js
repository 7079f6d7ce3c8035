// The list of scans, polling and the demo.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";

import {
  expectNoSidewaysScroll,
  expectTexts,
  launchBrowser,
  PHONE,
  pollNow,
  press,
  visit,
} from "./browser.js";
import { launch, serve } from "./service.js";
import { startUpstream } from "./upstream.js";

const PURPOSES = ".scans .subject .muted";
const bulkFrom = (first, size) => Array.from({ length: size }, (_, i) => `bulk ${first - i}`);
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
      },
      { ann: ["agent"], bulk: ["agent"], live: ["agent"], busy: ["agent"], auditor: ["observer"] },
    );
    [ann, bulk] = [service.as("ann"), service.as("bulk")];
    await bulk.scan("unordered", { purpose: "oldest" });
    for (let i = 0; i < 55; i++) await bulk.scan("projects", { purpose: `bulk ${i}` });
    await ann.scan("flaky", { purpose: "whole" });
    await ann.scan("unordered", { purpose: "no evidence", label: "nightly" });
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
        await page.getByLabel("Verdict", { exact: true }).selectOption("Complete");
        await expectTexts(page, PURPOSES, ["whole"]);
        await page.getByLabel("Verdict", { exact: true }).selectOption("Any");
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

  it("has the service filter by verdict and by throttling, so that no page is empty", () =>
    open(
      "#/scans?state=unproven",
      async (page) => {
        await expectTexts(page, PURPOSES, ["no evidence", "oldest"]);
        assert.equal(await page.getByRole("button", { name: "Older" }).count(), 0);
        await press(page, "Clear");
        await page.getByText("50 scans on this page").waitFor();
        await page.getByLabel("Was throttled").check();
        await expectTexts(page, PURPOSES, ["whole"]);
        assert.match(
          await page.locator(".traffic").innerText(),
          /^1 scan on this page: 5 requests, mean latency .*, slowest .*, 2 retries, 1 throttled, waited [1-9]/,
        );
      },
      asObserver(),
    ));

  it("shows ids, and finds a scan by its id or its label", async () => {
    const [{ scan_id: id }] = (await bulk.json("scans?source=unordered")).scans;
    const body = async (page) => {
      const search = async (text) => {
        await page.getByLabel("Id or label").fill(text);
        await page.keyboard.press("Enter");
      };
      await search(` ${id} `);
      await expectTexts(page, ".scans .id", [id]);
      await search("Nightly");
      await expectTexts(page, PURPOSES, ["no evidence"]);
      await search(id.slice(0, 8));
      await expectTexts(page, ".empty", [
        "No stored scan that you may list has this whole id or label.",
      ]);
    };
    await open("", body, asObserver());
  });

  it("leaves nothing in the filters, after Back, that the list does not obey", () =>
    open("", async (page) => {
      await page.getByLabel("Was throttled").check();
      await expectTexts(page, PURPOSES, ["whole"]);
      await page.getByLabel("Started").selectOption("Last hour");
      await page.waitForURL(/since=2/);
      await page.getByLabel("Source").pressSequentially("never applied");
      await page.evaluate(() => history.go(-2));
      await expectTexts(page, PURPOSES, ["waiting", "cut short", "no evidence", "whole"]);
      const values = await page.evaluate(() => [...new FormData(document.forms[0]).values()]);
      assert.deepEqual(values.filter(Boolean), []);
    }));

  it("misses and repeats nothing, in either direction, while scans start", async () => {
    const busy = service.as("busy");
    const start = async (from, to) => {
      for (let i = from; i < to; i++) await busy.start("projects", { purpose: `bulk ${i}` });
    };
    await start(0, 53);
    const body = async (page) => {
      const turn = (name) => press(page.locator("#paging"), name);
      await expectTexts(page, PURPOSES, bulkFrom(52, 50));
      await turn("Older");
      await expectTexts(page, PURPOSES, bulkFrom(2, 3));
      await start(53, 60);
      await page.reload();
      await expectTexts(page, PURPOSES, bulkFrom(2, 3));
      await turn("Newer");
      await expectTexts(page, PURPOSES, bulkFrom(52, 50));
      await turn("Newer");
      await expectTexts(page, PURPOSES, bulkFrom(59, 7));
      assert.ok(await page.locator("#paging").getByText("Newer").isDisabled());
      await turn("Older");
      await expectTexts(page, PURPOSES, bulkFrom(52, 50));
    };
    await open("", body, { token: busy.token });
  });

  it("keeps the focus in sight after paging, and its page and place on Back", () =>
    open(
      "",
      async (page) => {
        await page.getByLabel("Paging, below the list").getByText("Older").press("Enter");
        await expectTexts(page, PURPOSES, [...bulkFrom(4, 5), "oldest"]);
        const { y, height } = await page.locator("#paging:focus").boundingBox();
        assert.ok(y >= 0 && y + height <= 400);

        const link = page.getByRole("link", { name: "unordered" });
        await link.focus();
        const top = await page.evaluate(() => scrollY);
        assert.ok(top > 0);
        await page.keyboard.press("Enter");
        await page.locator(".claim").waitFor();
        await page.goBack();
        await expectTexts(page, PURPOSES, [...bulkFrom(4, 5), "oldest"]);
        assert.equal(await page.evaluate(() => scrollY), top);
      },
      { token: bulk.token, viewport: { width: 1200, height: 400 } },
    ));

  it("stays paused on another page, and after a reload", () =>
    open("", async (page) => {
      await press(page, "Pause");
      await page.getByRole("link", { name: "flaky" }).click();
      await page.locator(".claim").waitFor();
      assert.match(await page.locator(".freshness").innerText(), /^Paused/);
      await page.reload();
      await page.locator(".claim").waitFor();
      assert.match(await page.locator(".freshness").innerText(), /^Paused/);
    }));

  it("explains the verdicts on a phone", () =>
    open(
      "",
      async (page) => {
        await page.locator(".scans").waitFor();
        assert.ok(await page.getByText("ended, but may have missed records").isVisible());
        await expectNoSidewaysScroll(page);
      },
      PHONE,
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
        await page.getByLabel("Verdict", { exact: true }).selectOption("Open");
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
