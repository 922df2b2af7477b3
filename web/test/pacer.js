import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const children = new Set();

/** What it printed. Only usage errors throw, since a late or failed job is what many scenes are about. */
export function pacer(...words) {
  return new Promise((resolve, reject) => {
    execFile(process.env.PACER, words.map(String), (error, out) => (error && [2, undefined].includes(error.code) ? reject(error) : resolve(out)));
  });
}

export async function json(command, ...words) {
  return JSON.parse(await pacer(command, "--json", ...words));
}

export function start(words, environment = {}, program = process.env.PACER) {
  const child = spawn(program, words.map(String), { env: { ...process.env, ...environment } });
  children.add(child);
  child.gone = once(child, "exit");
  child.stderr.resume();
  return child;
}

export async function end(child, signal = "SIGTERM") {
  child.kill("SIGCONT");
  child.kill(signal);
  await child.gone;
}

export async function endAll() {
  await Promise.all([...children].map((child) => end(child)));
}

export async function lineOf(stream, pattern) {
  for await (const line of createInterface(stream)) {
    if (!pattern.test(line)) continue;
    setTimeout(() => stream.resume());
    return line.match(pattern)[0];
  }
  throw new Error(`it ended with no ${pattern}`);
}

export async function serve({ token = "a-test-token", port = 0, flags = [] } = {}) {
  const server = start(["serve", "--port", port, ...flags], { PACER_TOKEN: token });
  server.url = await lineOf(server.stdout, /https?:\S+/);
  return Object.assign(server, { token, port: new URL(server.url).port });
}

/** The simulated driver, with tasks of 0.2 s. */
export function drive(server, name, tasks, deadline, ...flags) {
  const report = JSON.stringify({ deadline, max_executors: 2 });
  const words = ["--url", server.url, "--token", server.token, "--name", name, "--tasks", tasks, "--report", report, ...flags];
  return start([new URL("../../tests/support/driver.py", import.meta.url).pathname, ...words], {}, "python3");
}

export async function until(condition) {
  for (const limit = Date.now() + 120_000; Date.now() < limit; await new Promise((resolve) => setTimeout(resolve, 200))) {
    const found = await condition();
    if (found) return found;
  }
  throw new Error(`it never happened: ${condition}`);
}

export function runOf(job, state = /./) {
  return until(async () => (await json("runs")).runs.find((run) => run.job === job && state.test(run.state)));
}
