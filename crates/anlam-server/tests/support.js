// A real server and a real browser.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

/** A path from the `crates` folder. */
export const inCrates = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export async function serve(...args) {
  const binary = process.env.ANLAM ?? inCrates("../target/debug/anlam");
  const options = { stdio: ["ignore", "pipe", "inherit"], env: { ...process.env, ANLAM_TOKEN: "" } };
  const server = spawn(binary, ["serve", "--port", "0", "--quiet", ...args], options);
  const ended = once(server, "exit");
  for await (const url of createInterface(server.stdout)) return { url, stop: () => (server.kill(), ended) };
  throw new Error("the server did not start");
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--no-first-run", ...offline] });
}

/** A page that collects in `faults` every console error, exception, dialog and request to another origin. */
export async function open(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  const faults = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => (faults.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
  page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));
  await page.goto(url);
  await settled(page);
  return { page, faults };
}

/** Waits until the view has all its answers, and has drawn them. */
export async function settled(page) {
  const frames = () =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.locator("main").waitFor();
  await frames();
  await page.locator("[aria-busy]").first().waitFor({ state: "detached" });
  await frames();
}
