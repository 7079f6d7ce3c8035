// The sources page.
import assert from "node:assert/strict";
import { after, before, it } from "node:test";

import { expectTexts, launchBrowser, visit } from "./browser.js";
import { serve } from "./service.js";
import { startUpstream } from "./upstream.js";

const LONG_NAME = "organisation_repositories_with_their_branch_protections";

let browser, upstream, service;
const open = (name, body, options) =>
  visit(
    browser,
    { url: `${service.url}#/sources`, token: service.as(name).token, ...options },
    body,
  );

before(async () => {
  browser = await launchBrowser();
  upstream = await startUpstream();
  service = await serve(
    {
      busy: upstream.source("projects"),
      flaky: upstream.source("projects", "flaky", { retry: { backoff: "20ms" } }),
      [LONG_NAME]: upstream.source("projects", "", { consistency: undefined }),
      idle: upstream.source("projects"),
    },
    { ann: ["agent"], auditor: ["observer"] },
  );
  const ann = service.as("ann");
  await ann.scan(LONG_NAME);
  await ann.scan(LONG_NAME, { budget: { max_pages: 1 } });
  await ann.scan("flaky");
  for (let i = 0; i < 101; i++)
    await Promise.all(Array.from({ length: 10 }, () => ann.start("busy")));
});
after(async () => {
  await browser?.close();
  upstream?.stop();
  await service?.stop();
});

it("counts every source beside a busy one, the worst first", () =>
  open("auditor", async (page) => {
    await expectTexts(page, ".sources td", [
      ...[LONG_NAME, "2", "1", "1", "0", "0", "0"],
      ...["flaky", "1", "0", "0", "1", "0", "1"],
      ...["busy", "1,010", "0", "0", "0", "1,010", "0"],
      ...["Every source", "1,013", "1", "1", "1", "1,010", "1"],
    ]);
  }));

it("links each figure to the scans that it counts", () =>
  open("auditor", async (page) => {
    await page.locator(".sources").waitFor();
    const links = await page
      .locator(".sources tr:nth-child(-n+2) .number a")
      .evaluateAll((links) => links.map(({ href, textContent }) => [href, Number(textContent)]));
    assert.equal(links.length, 12);
    for (const [href, figure] of links) {
      await page.goto(href);
      await page
        .locator("main[aria-busy=false] #since option:checked", { hasText: "Since" })
        .waitFor({ state: "attached" });
      assert.equal(await page.locator(".scans tbody tr").count(), figure, href);
      await page.goBack();
      await page.locator(".sources").waitFor();
    }
  }));

it("counts over the period that is chosen, and names the sources that have no scans", () =>
  open("ann", async (page) => {
    await page.getByText("No scans of: idle.").waitFor();
    await page.clock.setFixedTime(Date.now() + 2 * 3_600_000);
    await page.getByRole("link", { name: "Last hour" }).click();
    await expectTexts(page, ".empty", ["No scans in this time."]);
    await page.getByRole("link", { name: "Any time" }).click();
    await expectTexts(page, ".sum [data-label=Scans]", ["1,013"]);
    assert.match(
      await page.locator(".scope").innerText(),
      /^Counts the stored scans of your own\./,
    );
  }));

it("cuts off no column at any width", () =>
  open("auditor", async (page) => {
    await page.locator(".sources").waitFor();
    for (const width of [375, 900, 901, 970, 1040]) {
      await page.setViewportSize({ width, height: 700 });
      const fits = (card) => card.scrollWidth <= card.clientWidth;
      assert.ok(await page.locator(".flush").evaluate(fits), `${width} px`);
    }
  }));
