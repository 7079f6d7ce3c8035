// The queue of worklists, approving, and settling.
import assert from "node:assert/strict";
import { after, before, it } from "node:test";

import {
  expectNoSidewaysScroll,
  expectTexts,
  fact,
  launchBrowser,
  PHONE,
  pollNow,
  press,
  region,
  signIn,
  visit,
} from "./browser.js";
import { serve } from "./service.js";
import { startUpstream } from "./upstream.js";

const ONE_PAGE = { budget: { max_pages: 1 } };
const QUEUE_LINK = ".top nav a:last-child";

let browser, upstream, service, owner;
const open = (hash, name, body, options) =>
  visit(browser, { url: service.url + hash, token: service.as(name).token, ...options }, body);
const worklistOf = async (id) => (await owner.json(`worklists/${id}`)).worklist;

before(async () => {
  browser = await launchBrowser();
  upstream = await startUpstream();
  service = await serve(
    {
      projects: upstream.source("projects"),
      checked: upstream.source("projects", "slow", { item: { url: "/item/{id}" } }),
    },
    { owner: ["agent", "approver"], ann: ["approver"], ben: ["approver"], observer: ["observer"] },
  );
  owner = service.as("owner");
});
after(async () => {
  await browser?.close();
  upstream?.stop();
  await service?.stop();
});

it("leads an approver to what waits, and shows what an approval would allow", async () => {
  await owner.seal(await owner.scan("projects"), "needs-nobody");
  const scan = await owner.scan("projects", ONE_PAGE);
  const id = await owner.seal(scan, "archive");
  const { claim } = await worklistOf(id);
  await owner.json(`scans/${scan}/resume`, { budget: { max_pages: 9 }, purpose: "the rest" });
  await owner.stopped(scan);
  await open("", "ann", async (page) => {
    await expectTexts(page, QUEUE_LINK, ["Worklists 1"]);
    await page.locator(QUEUE_LINK).click();
    await expectTexts(page, ".worklists a", ["archive"]);
    await page.getByRole("link", { name: "Every worklist" }).click();
    await expectTexts(page, ".worklists a", ["archive", "needs-nobody"]);
    await page.getByRole("link", { name: "archive" }).click();
    assert.equal(await fact(page, "Why approval").innerText(), "The scan is not exhaustive.");
    assert.equal(await page.locator(".items .item").count(), 10);

    await press(page, "Approve…");
    await expectTexts(page, "dialog li", [
      "1",
      "2",
      "3",
      "4",
      "5",
      "and 5 more, listed on the page",
    ]);
    assert.match(
      await page.locator("dialog .why").innerText(),
      /because the scan is not exhaustive/,
    );
    await expectTexts(page, "dialog blockquote", [claim]);
    assert.match(claim, /^Partial/);
    await page.getByLabel("Note").fill("   ");
    await press(page, "Approve");
    assert.match(await page.locator("dialog [role=alert]").innerText(), /note .*white space/);
    assert.ok((await worklistOf(id)).awaits_approval);
    await page.getByLabel("Note").fill("ten are enough");
    await press(page, "Approve");
    assert.equal(await fact(page, "Approved by").innerText(), "ann");
    assert.equal((await worklistOf(id)).approval_note, "ten are enough");
    await expectTexts(page, QUEUE_LINK, ["Worklists"]);

    const [item] = (await owner.json(`worklists/${id}/claim`, { max_items: 3 })).items;
    const receipt = { id: item.id, claim_token: item.claim_token, outcome: "done" };
    await owner.json(`worklists/${id}/receipt`, receipt);
    await pollNow(page);
    await expectTexts(page, ".shares li", [
      "1 of 10 items with a receipt",
      "1 done",
      "2 claimed",
      "7 waiting",
    ]);
    await expectTexts(page, ".items tr:nth-child(-n+4) .state", [
      "Done",
      "Claimed",
      "Claimed",
      "Waiting",
    ]);
  });
});

it("reads past a page of the queue that is empty but not the last", async () => {
  await owner.seal(await owner.scan("projects"), "beyond");
  const isList = ({ pathname }) => pathname === "/v1/worklists";
  const emptyFirst = (route) => {
    const url = new URL(route.request().url());
    if (!url.searchParams.has("page_token")) {
      return route.fulfill({ json: { worklists: [], next_page_token: "more", total_size: 1 } });
    }
    url.searchParams.delete("page_token");
    return route.continue({ url: url.href });
  };
  const body = (page) => expectTexts(page, ".worklists tr:first-child a", ["beyond"]);
  await open("#/worklists?show=all", "ann", body, {
    prepare: (page) => page.route(isList, emptyFirst),
  });
});

it("tells a second approver that the first came before", async () => {
  const id = await owner.seal(await owner.scan("projects", ONE_PAGE), "twice");
  await open(`#/worklist?id=${id}`, "ann", async (page) => {
    await press(page, "Approve…");
    await page.getByLabel("Note").fill("second");
    await service.as("ben").json(`worklists/${id}/approve`, { note: "first" });
    await press(page, "Approve");
    await expectTexts(page, "dialog [role=alert]", [
      "Too late: ben had already approved it. Your note was not recorded.",
    ]);
    await page.locator("dialog :focus", { hasText: "Close" }).press("Enter");
    assert.equal(await fact(page, "Approver's note").innerText(), "first");
  });
});

it("says why a role cannot approve, or cannot see the items", async () => {
  const id = await owner.seal(await owner.scan("projects", ONE_PAGE), "roles");
  await open(`#/worklist?id=${id}`, "owner", async (page) => {
    await page.getByText("It is your own, so it needs another approver.").waitFor();
    assert.equal(await page.locator(".items .item").count(), 10);
    await press(page, "Sign out");
    await signIn(page, service.as("observer").token);
    await page.getByText("This needs an approver.").waitFor();
    await expectTexts(page, ".withheld", ["Only its owner and approvers may see the items."]);
    assert.equal(await page.locator("main button").count(), 0);
  });
});

it("shows why items are in doubt or set aside, and settles those in doubt", async () => {
  const id = await owner.seal(await owner.scan("checked"), "doubts");
  await owner.json(`worklists/${id}/claim`, { max_items: 1, hold: "1s" });
  await owner.json(`worklists/${id}/claim`, { max_items: 2, hold: "1s" });
  const body = async (page) => {
    const doubts = "[aria-label='In doubt']";
    const settle = async (choice, note) => {
      await page.getByLabel(choice).check();
      await page.getByLabel("Note").fill(note);
      await press(page, "Settle");
    };
    await expectTexts(page, `${doubts} .item`, ["1", "3", "4"]);
    assert.match(
      await page.locator(`${doubts} .reason`).first().innerText(),
      /filed no receipt by /,
    );
    await expectTexts(page, "[aria-label='Set aside'] .item", ["2"]);
    assert.match(
      await region(page, "Set aside").innerText(),
      /seal a new worklist.*The record is gone/s,
    );
    await expectNoSidewaysScroll(page);

    await press(page.locator(`${doubts} tbody tr`).first(), "Settle…");
    await settle("It was done", " ");
    assert.match(await page.locator("dialog [role=alert]").innerText(), /note .*white space/);
    await settle("It was done", "the record is archived");
    await expectTexts(page, `${doubts} .item`, ["3", "4"]);
    await press(page.locator(`${doubts} tbody tr`).first(), "Settle…");
    await settle("offer it again", "the record is untouched");
    await expectTexts(page, `${doubts} .item`, ["4"]);
    await expectTexts(page, "[aria-label=Items] tr:nth-child(-n+4) .state", [
      "Done",
      "Set aside",
      "Waiting",
      "In doubt",
    ]);

    await press(page, "Settle…");
    await service
      .as("ben")
      .json(`worklists/${id}/settle`, { id: "4", outcome: "failed", note: "seen" });
    await settle("It was done", "too late");
    assert.match(
      await page.locator("dialog [role=alert]").innerText(),
      /only an item that is in doubt/,
    );
    await press(page, "Not now");
    await press(page, "Next");
    await expectTexts(page, ".items:not([aria-label='Set aside'] *) .item", [
      "21",
      "22",
      "23",
      "24",
      "25",
    ]);
  };
  await open(`#/worklist?id=${id}`, "ann", body, PHONE);
});
