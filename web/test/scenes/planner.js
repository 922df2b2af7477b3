import assert from "node:assert/strict";
import { assertPrinted, badge, fact, go, look, page, press, rows, see, seeNo, signIn } from "../browser.js";
import { json, pacer, serve } from "../pacer.js";

async function assertPlannedAs(...words) {
  const printed = await pacer("plan", ...words);
  const cluster = (await fact("Cluster")).replace("×", "x");
  assertPrinted(printed, cluster, await fact("Time"), await fact("At most (90%)"), await fact("Cost"));
  return printed;
}

export async function planner() {
  await signIn(await serve(), "plan/sweep?deadline=20m");
  await see("For sweep, as 'pacer plan' gives it");
  // pacer.toml has a confidence and a boot under [plan].
  await assertPlannedAs("--job", "sweep", "--deadline", "20m");
  await see("a boot of 5m00s");
  assert.match((await rows("Those clusters"))[0][0], /^\d+ × m5/);
  await look("planner");

  await page.getByLabel("Deadline").fill("tomorrow");
  await page.getByLabel("Job").selectOption("wasteful");
  await see("'tomorrow' is not a duration or a time");
  assert.equal(await page.locator("canvas, table, dl").count(), 0);

  await page.getByLabel("Deadline").fill("tomorrow 06:30");
  await see(/For wasteful.* 06:30(:00)? JST/);
  await page.reload();
  await see(/For wasteful.* 06:30(:00)? JST/);
  let answer;
  const held = new Promise((resolve) => (answer = resolve));
  await page.route("**/proposal?*", (route) => held.then(() => route.continue()).catch(() => {}));
  await page.getByLabel("Deadline").fill("");
  await page.getByLabel("Budget").fill("5");
  await see("Loading…");
  assert.equal(await page.locator("canvas, table, dl").count(), 0);
  answer();
  await see("the budget is 5");
  const printed = await pacer("plan", "--job", "wasteful", "--budget", 5);
  for (const line of (await page.locator("pre").first().innerText()).split("\n")) assert.ok(printed.includes(`  ${line}\n`), line);

  await go("plan/nobody");
  await see("There is no job 'nobody'");
  assert.equal(await page.locator("button:has-text('Start'), dl").count(), 0);
}

export async function cloud() {
  await signIn(await serve(), "plan/nightly?deadline=30m&max_nodes=2");
  await see("as it would run on its registered target 'cloud'");
  const dry = await pacer("run", "--dry-run", "--on", "cloud", "--job", "nightly", "--deadline", "30m", "--max-nodes", 2, "--", "spark-submit", "job.py");
  assertPrinted(dry, (await fact("Cluster")).replace("×", "x"), await fact("Time"), await fact("Cost"));
  await page.getByLabel("Where").selectOption("false");
  await see("as 'pacer plan' gives it");
  await seeNo("Start on cloud");
  await page.getByLabel("Where").selectOption("");

  await press("button", "Start on cloud");
  await see("Start nightly on cloud?");
  await see(/It may grow to 2 nodes\. Held until the deadline, those cost 0\.14\d USD/);
  await see("No copy of it is running");
  assert.deepEqual((await json("runs")).runs, []);
  await press("button", "Start it");
  await see("started by $PACER_TOKEN");
  await see("Slots busy");
  await look("cloud-run");

  await page.goBack();
  await press("button", "Start on cloud");
  await see("Start nightly on cloud?");
  await see("A copy is already running");
  await look("confirmation");
  await page.getByRole("dialog").getByRole("link").click();
  await press("button", "Cancel run");
  await press("button", "Cancel it");
  await badge("cancelled");
  assert.equal(await fact("Cancelled by"), "$PACER_TOKEN");
  assert.equal((await json("runs")).runs.length, 1);
}
