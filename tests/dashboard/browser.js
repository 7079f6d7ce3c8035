// Drives headless Chromium, and checks what must hold on every page.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "Put chromium on PATH, or its path in CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

const serveFromDisk = (context) =>
  context.route(
    ({ pathname }) => pathname === "/" || pathname.startsWith("/dashboard/"),
    (route) => {
      const name = new URL(route.request().url()).pathname.split("/").at(-1) || "index.html";
      const path = fileURLToPath(new URL(`../../service/dashboard/${name}`, import.meta.url));
      return route.fulfill({ path, headers: { "Content-Security-Policy": POLICY } });
    },
  );

export async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

// Runs `body` with a page at `url`, signed in if there is a token. `prepare` comes before loading.
export async function visit(browser, { url, token, prepare, ...options }, body) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(30_000);
  const { origin } = new URL(url);
  const faults = [];
  try {
    if (process.env.DASHBOARD_FROM_DISK) await serveFromDisk(context);
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== origin) faults.push(`a request for ${request.url()}`);
    });
    await context.exposeFunction("reportViolation", (what) => faults.push(`violated ${what}`));
    await context.addInitScript(() =>
      addEventListener("securitypolicyviolation", (event) =>
        window.reportViolation(event.violatedDirective),
      ),
    );
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.stack));
    await prepare?.(page);
    const response = await page.goto(url);
    assert.equal(response.headers()["content-security-policy"], POLICY);
    if (token) await signIn(page, token);
    await body(page);
  } finally {
    await context.close();
    // A fault in the page explains a failure of the body, so it is reported first.
    assert.deepEqual(faults, []);
  }
}

// Waits until the elements' texts are these, in this order.
export async function expectTexts(page, selector, expected) {
  const matches = ([selector, expected]) =>
    JSON.stringify([...document.querySelectorAll(selector)].map((node) => node.textContent)) ===
    JSON.stringify(expected);
  await page.waitForFunction(matches, [selector, expected]).catch(async (error) => {
    assert.deepEqual(await page.locator(selector).allTextContents(), expected);
    throw error;
  });
}

// The dashboard polls at once when its tab comes back, which spares a test the interval.
export const pollNow = (page) =>
  page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));

export const fact = (page, name) => page.locator(`dt:text-is("${name}") + dd`).first();

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

export const region = (page, name) => page.getByRole("region", { name, exact: true });

export const PHONE = { viewport: { width: 375, height: 700 } };

export async function expectNoSidewaysScroll(page) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

// Presses the button in `scope`, and gives the file that the browser saves.
export async function downloadCsv(page, scope) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(scope, "Download CSV")]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
}
