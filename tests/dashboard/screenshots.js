// Photographs each page in its light, dark, medium and narrow forms, into the folder that is named.
import { join } from "node:path";
import process from "node:process";

import { Forge } from "../mcp/forge.js";
import { launchBrowser, press, signIn, visit } from "./browser.js";
import { serve } from "./service.js";
import { startUpstream } from "./upstream.js";

const FORMS = {
  light: { viewport: { width: 1360, height: 780 } },
  dark: { viewport: { width: 1360, height: 780 }, colorScheme: "dark" },
  medium: { viewport: { width: 950, height: 780 } },
  narrow: { viewport: { width: 375, height: 720 } },
};

// Gives the ids of scans and worklists that have something in each part of their pages.
async function startScans(service) {
  const [triage, billing, cleanup] = ["triage-agent", "billing-agent", "cleanup-job"].map(
    service.as,
  );
  const large = { max_pages: 100, max_records: 10_000 };
  await triage.scan("audit-log", { purpose: "who changed the deploy key" });
  await billing.scan("invoices", { purpose: "reconcile last month", budget: large });
  await triage.scan("projects", { purpose: "count the active projects" });
  const id = await cleanup.scan("accounts", {
    purpose: "disable inactive accounts",
    query: {
      page_size: 10,
      where: [{ field: "state", op: "eq", values: ["closed"] }],
      aggregates: [
        { function: "count", group_by: "state" },
        { function: "max", field: "id" },
      ],
    },
    budget: { max_pages: 30 },
  });
  const waiting = await cleanup.seal(id, "disable-inactive");
  const path = `worklists/${await cleanup.seal(id, "notify-owners")}`;
  await service.as("on-call").json(`${path}/approve`, { note: "The rest can wait a week." });
  const { items } = await cleanup.json(`${path}/claim`, { max_items: 70 });
  for (const [index, { id, claim_token }] of items.slice(0, 60).entries()) {
    await cleanup.json(`${path}/receipt`, {
      id,
      claim_token,
      outcome: index % 12 ? "done" : "failed",
    });
  }
  await cleanup.json(`${path}/claim`, { max_items: 2, hold: "0.001s" });
  const walks = await triage.scan("repos", {
    purpose: "find unprotected repositories",
    query: { across: ["orgs"], with: ["protections"] },
    budget: large,
  });
  await billing.scan("customers", { purpose: "find duplicate customers" });
  await triage.scan("tickets", { purpose: "list the blocked tickets", budget: large });
  const { next_ref: ref } = await billing.start("tickets", {
    purpose: "find refunds",
    budget: large,
  });
  await billing.json("pages", { ref, min_records: 700 });
  return { id, walks, waiting, working: path.split("/")[1] };
}

async function photograph(page, service, { id, walks, waiting, working }, pathOf) {
  const take = async (name, selector, fullPage = true) => {
    await page.locator(selector).waitFor();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: pathOf(name), fullPage });
  };
  await take("sign-in", ".sign-in");
  await signIn(page, service.as("on-call").token);
  await take("list", ".scans");
  await page.goto(`${service.url}#/sources`);
  await take("sources", ".sources");
  await page.goto(`${service.url}#/worklists`);
  await take("queue", ".worklists");
  await page.goto(`${service.url}#/worklist?id=${working}`);
  await take("worklist", "[aria-label='In doubt']");
  await page.goto(`${service.url}#/worklist?id=${waiting}`);
  await page.getByRole("button", { name: "Approve…" }).click();
  await take("approve", "dialog", false);
  await page.keyboard.press("Escape");
  for (const [name, owner, scan] of [
    ["scan", "cleanup-job", id],
    ["walks", "triage-agent", walks],
  ]) {
    await press(page, "Sign out");
    await page.goto(`${service.url}#/scan?id=${scan}`);
    await signIn(page, service.as(owner).token);
    await take(name, ".journal");
  }
}

const upstream = await startUpstream();
const forge = await Forge.start();
let browser, service;
try {
  browser = await launchBrowser();
  service = await serve(
    {
      ...forge.sources,
      projects: upstream.source("projects", "slow"),
      tickets: upstream.source("tickets", "slow"),
      customers: upstream.source("projects", "slow", { consistency: undefined }),
      accounts: upstream.source("tickets", "flaky"),
      invoices: upstream.source("tickets", "throttling"),
      "audit-log": upstream.source("tickets", "looping"),
    },
    {
      "triage-agent": ["agent"],
      "billing-agent": ["agent"],
      "cleanup-job": ["agent"],
      "on-call": ["approver", "admin"],
    },
  );
  const ids = await startScans(service);
  for (const [form, options] of Object.entries(FORMS)) {
    const pathOf = (name) => join(process.argv[2], `${name}-${form}.png`);
    await visit(browser, { url: service.url, ...options }, (page) =>
      photograph(page, service, ids, pathOf),
    );
  }
} finally {
  await browser?.close();
  upstream.stop();
  forge.stop();
  await service?.stop();
}
