// A scan's records and aggregates, and their CSV files.
import assert from "node:assert/strict";
import { after, before, it } from "node:test";

import { range } from "../mcp/upstream.js";
import {
  downloadCsv,
  expectNoSidewaysScroll,
  expectTexts,
  launchBrowser,
  PHONE,
  pollNow,
  press,
  region,
  visit,
} from "./browser.js";
import { serve } from "./service.js";
import { MARKUP, startUpstream } from "./upstream.js";

const IDS = ".records td:first-child";
const ids = (first, last) =>
  range(last)
    .slice(first - 1)
    .map(String);

let browser, upstream, service, owner;
const open = (id, body, options) =>
  visit(browser, { url: `${service.url}#/scan?id=${id}`, ...options }, body);
const progressOf = async (id) => (await owner.json(`scans/${id}`)).status.progress;

before(async () => {
  browser = await launchBrowser();
  upstream = await startUpstream();
  service = await serve({
    projects: upstream.source("projects"),
    tickets: upstream.source("tickets"),
    documents: upstream.source("documents"),
    odd: upstream.source("projects", "odd"),
  });
  owner = service.as("local");
});
after(async () => {
  await browser?.close();
  upstream?.stop();
  await service?.stop();
});

it("pages through the records, and counts none as delivered", async () => {
  const id = await owner.scan("projects");
  await open(id, async (page) => {
    await expectTexts(page, ".records th", ["id", "name", "state"]);
    await expectTexts(page, IDS, ids(1, 20));
    await page.getByRole("button", { name: "Next" }).press("Enter");
    await expectTexts(page, IDS, ids(21, 25));
    await page.getByText("21 to 25 of 25").waitFor();
    assert.ok(await page.locator("button:focus", { hasText: "Next" }).isDisabled());
    await press(page, "Previous");
    await expectTexts(page, IDS, ids(1, 20));
    const { name } = await downloadCsv(page, page);
    assert.equal(name, `projects-records-of-complete-scan-${id}.csv`);
  });
  const report = await owner.json(`scans/${id}`);
  assert.equal(report.status.progress.records_delivered, 0);
  assert.equal(report.unread_ref, report.first_ref);
});

it("does not move an open scan, and offers no file of it", async () => {
  const { scan_id: id, next_ref: ref } = await owner.start("projects");
  await open(id, async (page) => {
    await page.getByText("0 records kept so far. The scan is not finished").waitFor();
    assert.equal((await progressOf(id)).requests, 0);
    await owner.json("pages", { ref, min_records: 20 });
    await pollNow(page);
    await expectTexts(page, IDS, ids(1, 20));
    const buttons = region(page, "Records").getByRole("button");
    assert.deepEqual(await buttons.allTextContents(), ["Download CSV"]);
    assert.ok(await buttons.isDisabled());
  });
  assert.equal((await progressOf(id)).pages, 2);
});

it("keeps digits and text as they are, and lets a spreadsheet run nothing", async () => {
  await open(await owner.scan("odd"), async (page) => {
    await expectTexts(page, ".records th", ["id", "text", "=name", "2", "late"]);
    await expectTexts(page, ".records tr:first-child td", [
      "9007199254740993",
      "=1+1",
      "-5",
      '{"a":[1.10,"}"]}',
      "",
    ]);
    assert.equal(await page.locator("main img").count(), 0);
    assert.deepEqual((await downloadCsv(page, page)).text.split("\r\n"), [
      `\uFEFF"id","text","'=name","2","late"`,
      `9007199254740993,"'=1+1",-5,"{""a"":[1.10,""}""]}",`,
      `2," '@cmd","'-5",,null`,
      `3,"é, ""quoted""\n${MARKUP.replaceAll('"', '""')}",,,`,
      `4,"a-b;'=1;""'+2\n'@c",,,`,
      "",
    ]);
  });
});

it("saves every record of a partial scan, marked as such, or else no file", async () => {
  const id = await owner.scan("tickets", { budget: { max_pages: 60, max_records: 10_000 } });
  await open(id, async (page) => {
    await page.getByText("6,000 records kept. The scan is partial").waitFor();
    const { name, text } = await downloadCsv(page, page);
    assert.equal(name, `tickets-records-of-partial-scan-${id}.csv`);
    assert.deepEqual(text.match(/^\d+/gm), ids(1, 6000));
    const [heading, ...lines] = text.trim().split("\r\n");
    assert.match(heading, /,"_scan"$/);
    assert.ok(lines.every((line) => line.endsWith(',"partial"')));

    let [replies, files] = [0, 0];
    page.on("download", () => files++);
    await page.route("**/v1/pages", (route) => (replies++ ? route.abort() : route.continue()));
    await press(page, "Download CSV");
    await expectTexts(page, "[role=alert]", ["No file was saved. The service did not answer."]);
    assert.deepEqual([replies, files], [2, 0]);
  });
});

it("folds a long value, and keeps the table within a phone's screen", async () => {
  const body = async (page) => {
    await page.getByText("52,000 characters").waitFor();
    assert.ok((await page.locator(".records").innerText()).length < 300);
    await expectNoSidewaysScroll(page);
  };
  await open(await owner.scan("documents"), body, PHONE);
});

it("pages through the aggregates, and saves them", async () => {
  const aggregates = [
    { function: "sum", field: "id" },
    { function: "count", group_by: "id" },
  ];
  const id = await owner.scan("projects", { query: { aggregates, aggregates_only: true } });
  await open(id, async (page) => {
    await expectTexts(page, ".aggregates tr:first-child td", ["Sum of id", "", "325"]);
    await press(page, "Next");
    await expectTexts(page, ".aggregates td:nth-child(2)", ids(20, 25));
    await page.getByText("The scan was asked to keep only aggregates.").waitFor();
    const { name, text } = await downloadCsv(page, page);
    assert.equal(name, `projects-aggregates-of-complete-scan-${id}.csv`);
    const lines = text.trim().split("\r\n");
    assert.deepEqual(lines.slice(1, 3), [`"Sum of id","",325,false`, `"Count by id","1",1,false`]);
    assert.equal(lines.length, 27);
  });
});

it("says when an aggregate leaves records out, or rests on a part", async () => {
  const query = { aggregates: [{ function: "sum", field: "name" }, { function: "count" }] };
  const id = await owner.scan("projects", { query, budget: { max_pages: 1 } });
  await open(id, async (page) => {
    const card = region(page, "Aggregates");
    assert.match(await card.innerText(), /The scan is partial.*Sum of name is incomplete\. \w/s);
    const { name, text } = await downloadCsv(page, card);
    assert.equal(name, `projects-incomplete-aggregates-of-partial-scan-${id}.csv`);
    assert.match(text, /,true,"partial"\r\n"Count","",10,true,"partial"\r\n$/);
  });
});
