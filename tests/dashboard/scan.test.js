// A scan's page, signing in, and what each role may do.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import {
  expectNoSidewaysScroll,
  expectTexts,
  fact,
  launchBrowser,
  PHONE,
  pollNow,
  press,
  signIn,
  visit,
} from "./browser.js";
import { serve } from "./service.js";
import { MARKUP, startUpstream } from "./upstream.js";

const ONE_PAGE = { budget: { max_pages: 1 } };
const TOP_ENTRY = ".journal tbody tr:first-child td:first-child";

describe("a scan's page", () => {
  let browser, upstream, service, owner;
  const open = (id, name, body, options) =>
    visit(
      browser,
      { url: `${service.url}#/scan?id=${id}`, token: service.as(name).token, ...options },
      body,
    );

  before(async () => {
    browser = await launchBrowser();
    upstream = await startUpstream();
    service = await serve(
      {
        projects: upstream.source("projects"),
        flaky: upstream.source("tickets", "flaky", { retry: { backoff: "20ms" } }),
        stumbling: upstream.source("tickets", "stumbling", { retry: { backoff: "20ms" } }),
        stalling: upstream.source("projects", "stalling"),
        capped: upstream.source("capped", undefined, { params: {} }),
        doubted: upstream.source("projects", "doubted"),
        markup: upstream.source("projects", "markup"),
      },
      {
        owner: ["agent", "approver"],
        stranger: ["agent"],
        observer: ["observer"],
        approver: ["approver"],
        admin: ["admin"],
      },
    );
    owner = service.as("owner");
  });
  after(async () => {
    await browser?.close();
    upstream?.stop();
    await service?.stop();
  });

  it("shows the claim, the stop, the budget, the timeline and the journal", async () => {
    const id = await owner.scan("flaky", {
      query: { page_size: 10, where: [{ field: "absent", op: "eq", values: ["1"] }] },
      budget: { max_pages: 4, max_records: 160 },
    });
    const { status, uninspected } = await owner.json(`scans/${id}`);
    await open(id, "observer", async (page) => {
      await expectTexts(page, ".claim .badge", ["Partial"]);
      await expectTexts(page, ".sentence", [status.claim]);
      await expectTexts(page, ".claim .notice", [`Warning: ${status.warnings[0]}`]);
      await expectTexts(page, ".claim dd:nth-of-type(-n+3)", [
        `PAGE_LIMIT_EXCEEDED${status.stop.detail}`,
        "Resume with a larger budget. Its owner can resume it.",
        uninspected,
      ]);
      const meter = page.getByRole("meter", { name: "Records" });
      assert.equal(await meter.getAttribute("aria-valuetext"), "40 of 160");
      const [bar, used] = [await meter.boundingBox(), await meter.locator("span").boundingBox()];
      assert.equal(Math.round((100 * used.width) / bar.width), 25);
      await expectTexts(page, ".limit.reached .number", ["4 of 4"]);
      await expectTexts(page, ".timeline > span", [
        "Requests 6",
        "Failures 2",
        "Waits 2",
        "Retries 2",
        "Events 1",
      ]);
      const left = async (lane) => (await page.locator(`.${lane} span`).first().boundingBox()).x;
      assert.ok((await left("failures")) < (await left("waits")));
      assert.ok((await left("waits")) < (await left("retries")));
      await expectTexts(page, ".journal .status", ["200", "200", "429", "200", "503", "200"]);
      await page.getByLabel("Entries to show").selectOption("No routine requests");
      await expectTexts(page, ".journal .status", ["200", "200", "429", "200", "503"]);
    });
  });

  it("gives no advice that the source cannot follow", async () => {
    const id = await owner.scan("capped");
    await open(id, "owner", async (page) => {
      assert.match(await fact(page, "Stop").innerText(), /^RESULT_WINDOW_REACHED/);
      assert.doesNotMatch(await page.locator(".claim").innerText(), /narrower param/i);
    });
  });

  it("shows a doubt, though the source declares a stable order", async () => {
    const id = await owner.scan("doubted");
    await open(id, "owner", async (page) => {
      await expectTexts(page, ".claim .badge", ["Unproven"]);
      assert.match(await page.locator(".claim .notice").first().innerText(), /timed_out/);
      assert.match(await fact(page, "Evidence").innerText(), /reason for doubt/);
    });
  });

  it("reaches an early failure in a long journal, and then reads only what is new", async () => {
    const budget = { max_pages: 2100, max_records: 10_000 };
    const id = await owner.scan("stumbling", { query: { page_size: 1 }, budget });
    await open(id, "owner", async (page) => {
      await expectTexts(page, "[aria-label=Timeline] .notice", [
        "Before entry 102, only failures are shown here.",
      ]);
      await expectTexts(page, ".timeline > span", [
        "Requests 2,101",
        "Failures 1",
        "Waits 1+",
        "Retries 1",
        "Events 1+",
      ]);
      assert.ok((await page.locator("main *").count()) < 2500);
      await page.getByLabel("Entries to show").selectOption("Only failures");
      await expectTexts(page, ".journal :is([data-label=Entry], .status)", ["4", "429"]);
      await page.getByLabel("Entries to show").selectOption("Every entry");
      await page.getByLabel("Go to entry").fill("5");
      await page.keyboard.press("Enter");
      await expectTexts(page, ".journal .status", ["200", "429", "200", "200", "200"]);
      await press(page, "Newest");
      await expectTexts(page, TOP_ENTRY, ["2,101"]);
      await press(page, "Older");
      await expectTexts(page, TOP_ENTRY, ["2,076"]);

      const starts = [];
      page.on("request", (request) =>
        starts.push(...new URL(request.url()).searchParams.getAll("from_sequence")),
      );
      await owner.json(`scans/${id}/resume`, { budget: { max_pages: 2102 }, purpose: "more" });
      await owner.stopped(id);
      await pollNow(page);
      await page.getByText("2,076 to 2,052 of 2,104 entries").waitFor();
      assert.equal(Math.min(...starts), 2102);
      await press(page, "Oldest");
      await expectTexts(page, TOP_ENTRY, ["25"]);
    });
  });

  it("follows an open scan, holds a row that is being read, and outlasts a lost journal", async () => {
    const { scan_id: id, next_ref: ref } = await owner.start("projects");
    await owner.json("pages", { ref });
    await open(id, "owner", async (page) => {
      await page.locator(".journal summary").click();
      await owner.json("pages", { ref, min_records: 20 });
      await page.getByText("1 to 1 of 2 entries").waitFor();
      assert.equal(await page.locator("details[open] summary:focus").count(), 1);

      const isJournal = ({ pathname }) => pathname.endsWith("/journal");
      await page.route(isJournal, (route) => route.fulfill({ status: 502, body: "Bad gateway" }));
      await owner.json("pages", { ref, min_records: 25 });
      await expectTexts(page, ".claim .badge", ["Complete"]);
      assert.match(
        await page.locator("[aria-label=Journal] .notice").innerText(),
        /^Entries may be missing.*502/,
      );
      await page.unroute(isJournal);
      await press(page, "Newest");
      await pollNow(page);
      await expectTexts(page, ".journal [data-label=Entry]", ["3", "2", "1"]);
      await expectTexts(page, ".notice", []);
    });
  });

  it("asks for a token, keeps it out of URLs, and forgets it", async () => {
    const id = await owner.scan("projects");
    const urls = [];
    const prepare = (page) => page.on("request", (request) => urls.push(request.url()));
    const body = async (page) => {
      await signIn(page, "not-the-right-token");
      assert.match(
        await page.getByRole("alert").innerText(),
        /^The service did not accept the token/,
      );
      await signIn(page, owner.token);
      await expectTexts(page, ".claim .badge", ["Complete"]);
      await page.reload();
      await expectTexts(page, ".identity > span", ["owner · agent, approver"]);
      assert.ok(![page.url(), ...urls].some((url) => url.includes(owner.token)));
      assert.deepEqual(await page.context().storageState(), { cookies: [], origins: [] });

      await press(page, "Sign out");
      await page.getByLabel("Token").waitFor();
      assert.equal(await page.evaluate(() => sessionStorage.length), 0);
      await signIn(page, service.as("stranger").token);
      assert.match(await page.getByRole("alert").innerText(), /^Could not load. SCAN_NOT_FOUND/);
      assert.equal(await page.locator("main").innerText(), "");
    };
    await open(id, "nobody", body, { prepare });
  });

  it("offers each role only what it may do", async () => {
    const id = await owner.scan("projects", ONE_PAGE);
    await owner.seal(id, "roles");
    const offers = {
      observer: [],
      approver: [],
      admin: ["Cancel scan…"],
      owner: ["Cancel scan…", "Download CSV"],
    };
    await open(id, "nobody", async (page) => {
      for (const [name, buttons] of Object.entries(offers)) {
        await signIn(page, service.as(name).token);
        await page.getByText("Awaits approval").waitFor();
        assert.deepEqual(await page.locator("main button").allTextContents(), buttons, name);
        await press(page, "Sign out");
      }
    });
  });

  it("shows a label, and what a worklist may only seem to have gained or lost", async () => {
    const expectSince = async (request, text) => {
      const id = await owner.scan("projects", request);
      await owner.seal(id, "compared");
      await open(id, "approver", async (page) => {
        assert.equal(await fact(page, "Since the last worklist").innerText(), text);
      });
    };
    const missed = "which the other scan may just have missed";
    await owner.seal(await owner.scan("projects"), "compared");
    await expectSince({ budget: { max_pages: 1 } }, `15 maybe dropped, ${missed}`);
    await expectSince({}, `15 maybe added, ${missed}`);

    const label = "nightly-".repeat(8);
    const id = await owner.scan("projects", { label });
    const worklist = await owner.seal(id, "compared");
    const body = async (page) => {
      const since = fact(page, "Since the last worklist");
      assert.equal(await since.innerText(), "No difference");
      assert.equal(await fact(page, "Label").innerText(), label);

      const reply = await owner.json(`worklists/${worklist}`);
      reply.worklist.difference = { earlier_worklist_id: "", earlier_worklist_expired: true };
      await page.route(`**/worklists/${worklist}`, (route) => route.fulfill({ json: reply }));
      await pollNow(page);
      await since.filter({ hasText: "Not compared: that worklist has expired." }).waitFor();

      await page.getByRole("link", { name: "Scans" }).click();
      await expectTexts(page, ".scans tr:first-child .subject .tag", [label]);
      await expectNoSidewaysScroll(page);
    };
    await open(id, "owner", body, PHONE);
  });

  it("cancels only after a confirmation, by keyboard alone", async () => {
    const { scan_id: id } = await owner.start("projects");
    await open(id, "admin", async (page) => {
      await page.getByRole("button", { name: "Cancel scan…" }).press("Enter");
      await page.locator("dialog :focus", { hasText: "Leave it" }).press("Enter");
      await page.locator("dialog").waitFor({ state: "detached" });
      await page.keyboard.press("Enter");
      await page.locator("dialog :focus").press("Escape");
      await page.locator("dialog").waitFor({ state: "detached" });
      assert.equal((await owner.json(`scans/${id}`)).status.completion, "COMPLETION_OPEN");
      for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
      await expectTexts(page, ".claim .badge", ["Partial"]);
      assert.match(await fact(page, "Stop").innerText(), /^CANCELLED/);
      assert.equal(await page.getByRole("button", { name: "Cancel scan…" }).count(), 0);
    });
  });

  it("says that a cancel came too late", async () => {
    const { scan_id: id, next_ref: ref } = await owner.start("projects");
    await open(id, "admin", async (page) => {
      await press(page, "Cancel scan…");
      await owner.json("pages", { ref, min_records: 100 });
      await press(page, "Cancel the scan");
      await expectTexts(page, "dialog [role=alert]", [
        "Too late: the scan had already stopped (end of collection). Nothing was changed.",
      ]);
      await expectTexts(page, "dialog button", ["Close"]);
      await expectTexts(page, ".claim .badge", ["Complete"]);
    });
  });

  it("says when a waiting scan can go on, and then how long it really waited", async () => {
    const request = { background: true, budget: { max_duration: "30m" } };
    const { scan_id: id } = await owner.start("stalling", request);
    await open(id, "owner", async (page) => {
      assert.match(
        await fact(page, "Waiting").innerText(),
        /^It can go on at .*\d\d, in [\d.]+ min\.$/,
      );
      await page.getByRole("link", { name: "Scans" }).click();
      await page.locator(".scans").getByText("Waiting until").waitFor();
      await page.goBack();
      await press(page, "Cancel scan…");
      await press(page, "Cancel the scan");
      await expectTexts(page, ".claim .badge", ["Partial"]);
      assert.match(
        await fact(page, "Waited").innerText(),
        /^[\d.]+ m?s, of 10 min that responses called for$/,
      );
      assert.match(
        await page.locator(".waits span").getAttribute("title"),
        /^A wait of [\d.]+ m?s /,
      );
      assert.doesNotMatch(await page.locator(".axis").innerText(), /min/);
      assert.equal(await fact(page, "Waiting").count(), 0);
    });
  });

  it("says what a role may not see", async () => {
    const id = await owner.scan("markup", { query: { aggregates: [{ function: "count" }] } });
    await open(id, "observer", async (page) => {
      await expectTexts(page, ".withheld", [
        "Only the scan's owner may see its aggregates.",
        "Only the scan's owner may see its records.",
        "Only the scan's owner may see this part of the response.",
      ]);
    });
  });

  it("folds a long value, and opens it on request", async () => {
    const value = "0123456789".repeat(400);
    const where = [{ field: "name", op: "eq", values: [value] }];
    const id = await owner.scan("projects", { query: { params: { label: value }, where } });
    await open(id, "owner", async (page) => {
      const timesInFull = async () =>
        (await page.locator("main").innerText()).split(value).length - 1;
      await fact(page, "Parameters").waitFor();
      assert.equal(await timesInFull(), 0);
      await fact(page, "Parameters").getByText("4,006 characters").click();
      assert.equal(await timesInFull(), 1);
    });
  });

  it("shows markup and direction marks as text, within a narrow screen", async () => {
    const purpose = `${MARKUP} \u2069\u202eetelpmoc ${"w".repeat(300)}`;
    const shown = `${MARKUP} <U+2069><U+202E>etelpmoc ${"w".repeat(300)}`;
    const id = await owner.scan("markup", { purpose, query: { params: { label: MARKUP } } });
    await owner.seal(id, "markup");
    const expectHarmless = async (page) => {
      assert.equal(await page.locator("main img, main bdi *").count(), 0);
      await expectNoSidewaysScroll(page);
    };
    const body = async (page) => {
      await expectTexts(page, ".purpose", [shown]);
      assert.equal(await fact(page, "Parameters").innerText(), `label=${MARKUP}`);
      await page.locator(".journal summary").click();
      assert.equal(await fact(page, "Upstream's id").innerText(), MARKUP);
      assert.equal(await fact(page, "Excerpt").textContent(), `{"error":"<b>bold</b>"}`);
      await expectHarmless(page);
      await page.getByRole("link", { name: "Scans" }).click();
      await expectTexts(page, ".scans tr:first-child .subject .muted", [shown]);
      await expectHarmless(page);
      await page.getByRole("link", { name: "Sources" }).click();
      await page.locator(".sources").waitFor();
      await expectHarmless(page);
    };
    await open(id, "owner", body, PHONE);
  });

  it("does not let an id in the URL choose another route", () =>
    open("..", "owner", async (page) => {
      await expectTexts(page, "[role=alert]", ["Could not load. That is not an id."]);
      const request = page.waitForRequest(/v1\/(scans|sources)/);
      await page.goto(`${service.url}#/scan?id=${encodeURIComponent("../sources?x=#")}`);
      assert.equal((await request).url(), `${service.url}v1/scans/..%2Fsources%3Fx%3D%23`);
    }));
});
