import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { assertPrinted, badge, chart, fact, go, look, page, press, rows, see, signIn } from "../browser.js";
import { drive, end, json, lineOf, pacer, runOf, serve, start, until } from "../pacer.js";

export async function night() {
  const server = await serve();
  await signIn(server, "runs");
  await see("pacer has run nothing yet");
  drive(server, "calm", 3000, "2h");
  drive(server, "behind", 3000, "3s");
  drive(server, "quick", 60, "1h");
  drive(server, "slow", 40, "1s");
  await pacer("run", "--attach", "--job", "broken", "--deadline", "1h", "--", "sh", "-c", "echo 'ValueError: <i>no</i> rows' >&2; exit 7");
  for (const state of ["overdue", "late", "on time", "failed"]) await badge(state);
  await look("runs");
  await press("button", "Job");
  await until(async () => (await rows("By job"))[0][0] === "behind");
  await page.getByLabel("Search").fill("overdue");
  await until(async () => (await rows("By job")).map(([job]) => job).join() === "behind");
  await page.getByLabel("Search").fill("QUI");
  await until(async () => (await rows("By job")).map(([job]) => job).join() === "quick");
  const [[, state, , , time, deadline, cost]] = await rows("By job");
  assertPrinted(await pacer("runs"), "quick", state, time, deadline, cost);

  await press("link", "quick");
  assert.match(await chart(/Progress/), /Work done: [^;]* the last 100% at/);
  await see("Stages over executors");
  await look("run");

  await go("");
  await see("1 of 2 live runs needs a look. 2 runs went wrong");
  assert.deepEqual((await rows(/^Live/)).map((row) => row.slice(0, 2)), [["behind", "overdue"], ["calm", "running"]]);
  assert.match((await rows(/^Late/)).find(([job]) => job === "broken").at(-1), /ValueError/);
  assert.equal(await fact("Deadlines met"), "1 of 3 (33%)");
  await look("overview");
  await press("link", "broken");
  assert.equal(await fact("Exit status"), "7");
  await see("Its error:");
  await page.locator("pre", { hasText: "ValueError: <i>no</i> rows" }).waitFor();
  await look("failed");

  const report = await json("report", (await runOf("calm")).run_id);
  await page.goto(pathToFileURL(report.path).href);
  await see(/as of .*The run was still going on/);
  await look("report");
}

export async function restart() {
  const first = await serve();
  drive(first, "long", 3000, "1h");
  await signIn(first, `runs/${(await runOf("long")).run_id}`);
  await see("Slots busy");
  await end(first, "SIGKILL");
  await see(/may no longer be so: pacer does not answer/);
  await press("button", "Cancel run");
  await press("button", "Cancel it");
  await page.getByRole("dialog").getByText("pacer does not answer").waitFor();

  const second = await serve({ port: first.port, token: "another-token" });
  await see("does not accept that token");
  await page.getByLabel("Token").fill(second.token);
  await page.keyboard.press("Enter");
  await badge("crashed");
  await see("its pacer was last heard of, and has died");
  await look("crashed");
}

export async function pipeline() {
  const job = (name, after, command) => `[[jobs]]\nname = "${name}"\nafter = ${JSON.stringify(after)}\ncommand = "${command}"\n`;
  writeFileSync("nightly.toml", job("extract", [], "sleep 1") + job("left", ["extract"], "sleep 2") + job("right", ["extract"], "false") + job("publish", ["left", "right"], "true"));
  const run = await json("run", "--workload", "nightly.toml", "--deadline", "8s");
  await signIn(await serve(), `runs/${run.run_id}`);
  await see("Its jobs over time");
  const bar = (name) => page.locator(`.track [title^="${name},"]`);
  const [extract, left] = [await bar("extract").boundingBox(), await bar("left").boundingBox()];
  assert.ok(left.x >= extract.x + extract.width - 1 && left.width > extract.width);
  assert.equal(await bar("publish").count(), 0);
  await see("'right' did not succeed");
  await look("pipeline");
}

export async function hold() {
  const read = () => writeFileSync("reading", '{"service_time_s": 343, "clients": 4}');
  read();
  const words = ["hold", "--service-time", "1m", "--measure", "cat reading", "--resize", "true", "--nodes", 4, "--boot", 0, "--period", 0.2];
  const first = start(words);
  await signIn(await serve(), `runs/${(await runOf("hold")).run_id}`);
  await until(async () => (await fact("Service time")) === "5m43s");
  assert.equal(await fact("Target"), "1m00s");
  rmSync("reading");
  await see(/no reading since/);
  read();
  await until(async () => /Sensed: [^;]*with gaps/.test(await chart(/Service time/)));
  await look("hold");

  await end(first, "SIGKILL");
  await badge("crashed");
  const second = start(words);
  await badge("running");
  await see("taken over from a pacer that died");
  await end(second, "SIGKILL");
  await badge("crashed");
  const commands = await page.locator("pre").allInnerTexts();
  assert.ok(commands.length > 0);
  for (const command of commands) execFileSync(process.env.PACER, command.split(" ").slice(1));
  await badge("cleaned up");
}

export async function heldSpark() {
  const held = start(["hold", "--on", "local", "--service-time", "1m", "--period", "1s", "--window", "2m", "--max-nodes", 2]);
  const master = await lineOf(held.stderr, /spark:\/\/\S+/);
  await signIn(await serve(), "holds");
  const client = start(["--master", master, process.env.WAITING_JOB, 4, 0.1, 0], { SPARK_LOCAL_IP: "127.0.0.1" }, `${process.env.SPARK_HOME}/bin/spark-submit`);
  assert.equal((await client.gone)[0], 0);
  await until(async () => /\ds$/.test((await rows("Newest first"))[0][5]));
  await look("holds");
  await press("link", /^hold$/);
  assert.match(await chart(/Clients/), /up to 1,/);
  assert.match(await fact("Nodes"), /^[12]$/);
  await look("held-spark");
}

export async function realRun() {
  await signIn(await serve(), "plan/slow?deadline=1s");
  await see("No cluster meets this goal");
  await page.getByLabel("Deadline").fill("20m");
  await press("button", /^Start on local$/);
  await press("button", "Start it");
  await page.getByRole("link", { name: "Open the engine's own UI" }).waitFor();
  await page.locator("dd", { hasText: /^[1-9]\d*%$/ }).waitFor();
  await see("Workers' CPU");
  await look("real-run");
  await press("button", "Cancel run");
  await press("button", "Cancel it");
  await badge("cancelled");
}
