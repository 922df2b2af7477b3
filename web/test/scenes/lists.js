import assert from "node:assert/strict";
import { assertPrinted, chart, fact, go, look, page, press, rows, see, seeNo, signIn } from "../browser.js";
import { json, pacer, serve, until } from "../pacer.js";

export async function empty() {
  const server = await serve({ flags: ["--tls-cert", "server.crt", "--tls-key", "server.key"] });
  await page.goto(`${server.url}#/jobs`);
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await see("does not accept that token");
  await look("sign-in");
  await page.getByLabel("Token").fill(server.token);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Jobs" }).waitFor();
  for (const section of ["Tonight", "Savings", "Planner", "Runs", "Held clusters", "Backtests", "Jobs"]) {
    await press("link", section);
    await page.getByRole("heading", { name: section, level: 1 }).waitFor();
    await page.locator("pre").waitFor();
  }
  await look("empty");
  await pacer("import", "late-comer.csv");
  await page.getByRole("link", { name: "late-comer" }).waitFor();
}

export async function jobs() {
  await signIn(await serve(), "jobs");
  await see(/^1 to 25 of 3\d$/);
  await look("jobs");
  const box = await page.getByRole("region").boundingBox();
  const lastColumn = await page.getByRole("columnheader", { name: "Next run" }).boundingBox();
  assert.ok(lastColumn.x + lastColumn.width <= box.x + box.width, "a long name pushes the columns out");
  await press("button", "Next");
  await see(/^26 to 3\d/);
  await press("button", "Runs");
  await until(async () => (await rows(/last good run/))[0][0] === "sweep");
  await page.getByLabel("Search").fill("ETL");
  await page.reload();
  const [etl] = await rows(/last good run/);
  assertPrinted(await pacer("jobs", "<i>etl</i>"), etl[4]);
  assert.match(etl[6], /slower/);

  await go("jobs/sweep");
  await see("1 to 25 of 600");
  assert.match(await chart(/Time against nodes/), /k=9;.*at a fixed size: 200 points/);
  await page.getByRole("combobox").selectOption({ label: "m5.large, 1.0 GB, k=3 (200 runs)" });
  const drawn = await chart(/k=3/);
  const [, time, nodes] = drawn.match(/Median: .*? the last (\S+) at (\d+)/);
  assertPrinted(await pacer("predict", "--job", "sweep", "--nodes", nodes, "--param", "k=3"), nodes, time);
  assert.match(drawn, /cut off at \d+m/);
  await page.getByRole("columnheader", { name: "k", exact: true }).waitFor();
  const described = await pacer("jobs", "sweep");
  for (const [model, , ...figures] of await rows(/Models/)) assertPrinted(described, model, ...figures);
  const marks = await page.locator(".legend svg").evaluateAll((all) => all.map((mark) => mark.innerHTML));
  assert.equal(new Set(marks).size, 3);
  await look("job");

  await go(`jobs/${encodeURIComponent("<i>etl</i>")}`);
  await page.getByRole("region", { name: "History" }).getByRole("link").first().click();
  await see("Executor 3");
  await see("Stage 0: save");
  const why = await json("why", "<i>etl</i>");
  await see(why.summary);
  assertPrinted(await pacer("why", "<i>etl</i>"), (await rows(/difference/))[0][0]);
  await look("log");
}

export async function savings() {
  await signIn(await serve());
  const printed = await pacer("savings");
  assertPrinted(printed, (await fact("Could have been saved")).split(" ")[0]);
  assert.ok((await chart(/Saved to date/)).includes(`the last ${(await fact("Saved to date")).split(" ")[0]} at`));
  await look("overview-of-logs");
  await press("link", /See which jobs/);
  const [[job, saving, cost]] = await rows(/Over each job/);
  assertPrinted(printed, job, cost, saving);
  await look("savings");
  await press("link", job);
  await see("Settings to paste");
  assert.equal(await page.locator("pre").innerText(), (await json("savings")).jobs[0].paste.text);
  await look("advice");
}

export async function backtests() {
  await signIn(await serve(), "backtests/wasteful");
  await press("button", "Run a backtest");
  const standard = await rows(/wasteful: standard settings; 20 trials.*seed 1, \w+/);
  const printed = await pacer("backtest", "--job", "wasteful");
  for (const [policy, met, cost] of standard) {
    assertPrinted(printed, policy, met, cost.split(" ")[0]);
    assert.match(cost, /-hours$/);
  }
  await pacer("backtest", "--job", "wasteful", "--weather", "rough", "--seed", 7);
  await see(/what if --weather rough;.*seed 7/);
  assert.deepEqual(await rows(/standard settings/), standard);
  await look("backtests");

  await page.route("**/backtests?", async (route) => {
    const kept = await (await route.fetch()).json();
    [kept.backtests[0].policies[0].met_share, kept.backtests[0].policies[1].met_share] = [0.995, 0.9999];
    await route.fulfill({ json: kept });
  });
  await see("99.5%");
  await see("99.9%");
  await seeNo("100.0%");
  await page.unrouteAll({ behavior: "ignoreErrors" });
}
