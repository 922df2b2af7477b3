// Plays one scene in Chromium, for tests/live/test_dashboard.py, which gives it a store and a working folder.
// Usage: browse.js SCENE. With $SCREENSHOTS, each view is saved in that folder.
import { close, describe } from "./browser.js";
import { endAll } from "./pacer.js";
import * as lists from "./scenes/lists.js";
import * as planner from "./scenes/planner.js";
import * as runs from "./scenes/runs.js";

try {
  await { ...lists, ...planner, ...runs }[process.argv[2]]();
} catch (error) {
  console.error(await describe());
  throw error;
} finally {
  await endAll();
  await close();
}
