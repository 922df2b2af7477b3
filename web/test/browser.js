import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { faultOf } from "./schemas.js";

const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--disable-gpu", "--disable-quic", "--no-proxy-server"] });
// The server's zone is UTC.
export const page = await browser.newPage({ viewport: { width: 1100, height: 800 }, ignoreHTTPSErrors: true, timezoneId: "Asia/Tokyo" });
page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 120_000));

const troubles = new Set();
page.on("pageerror", (error) => troubles.add(error.message));
page.on("request", (request) => /^(https?:\/\/127\.0\.0\.1:|file:|data:)/.test(request.url()) || troubles.add(request.url()));
page.on("response", async (response) => {
  const path = new URL(response.url()).pathname;
  const body = path.startsWith("/api/") && response.ok() ? await response.json().catch(() => null) : null;
  const fault = body && faultOf(response.request().method(), path, response.status(), body);
  if (fault) troubles.add(fault);
});

export async function close() {
  await browser.close();
  assert.deepEqual([...troubles], []);
}

export async function describe() {
  return `${page.url()}\n${await page.locator("body").innerText()}`;
}

export async function signIn(server, place = "") {
  await page.goto(`${server.url}#token=${server.token}`);
  await go(place);
}

export async function go(place) {
  await page.getByRole("navigation").waitFor();
  await page.evaluate((hash) => void (window.location.hash = hash), `#/${place}`);
}

export function see(text) {
  return page.getByText(text).first().waitFor();
}

export function seeNo(text) {
  return page.getByText(text).first().waitFor({ state: "detached" });
}

export function badge(state) {
  return page.locator(".badge", { hasText: state }).first().waitFor();
}

/** By the keyboard. */
export async function press(role, name) {
  await page.getByRole(role, { name }).first().focus();
  await page.keyboard.press("Enter");
}

export function fact(name) {
  return page.locator("dl > div", { has: page.getByText(name, { exact: true }) }).locator("dd").first().innerText();
}

/** A chart's own account of itself. */
export function chart(title) {
  return page.getByRole("img", { name: title }).getAttribute("aria-label");
}

export async function rows(caption) {
  const table = page.getByRole("region", { name: caption });
  await table.waitFor();
  return (await table.locator("tbody tr").allInnerTexts()).map((row) => row.split("\t").map((cell) => cell.trim()));
}

/** The figures stand in that order in one line of a command's output. */
export function assertPrinted(output, ...figures) {
  const pattern = figures.map((figure) => `(?<![\\d.])${figure.replace(/[.*+?()[\]]/g, "\\$&")}(?![\\d])`).join(".*");
  assert.match(output, new RegExp(pattern));
}

/** No view is wider than a phone, and none has markup from a job's name. */
export async function look(name) {
  await seeNo("Loading…");
  assert.equal(await page.locator("i").count(), 0);
  for (const [suffix, colorScheme, width] of [["-phone", "dark", 360], ["-dark", "dark", 1100], ["", "light", 1100]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= window.innerWidth, null, { timeout: 20_000 });
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}${suffix}.png`, fullPage: true });
  }
}
