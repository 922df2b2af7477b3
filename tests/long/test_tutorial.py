"""Types the commands of docs/tutorial.md, and expects the lines that it shows, but for their figures."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def steps():
    """Each command, with the lines under it."""
    found = re.findall(
        r"^    \$ (.*)\n((?:    [^$].*\n)*)", (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE
    )
    return [
        (command, [line for line in shown.splitlines() if line.strip() != "..."]) for command, shown in found
    ]


def without_figures(text):
    return " ".join(re.sub(r"\b[a-f]{12}\b|\S*\d\S*(?: > \S+)*", "#", text).split())


class Tutorial(unittest.TestCase):
    def test_each_command_prints_what_is_shown_and_steering_saves(self):
        script = "set -e\n" + "".join(f"{command} </dev/null 2>&1; echo @@\n" for command, _ in steps())
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PACER_")}
        done = subprocess.run(
            [ROOT / "examples/tutorial/start.sh"],
            input=script,
            env=environment,
            capture_output=True,
            text=True,
            timeout=900,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        outputs = done.stdout.split("@@\n")[:-1]
        self.assertGreater(len(outputs), 5)
        for (command, shown), output in zip(steps(), outputs, strict=True):
            for line in shown:
                self.assertIn(without_figures(line), without_figures(output), command)
        watched, steered = map(float, re.findall(r"executors, cost (\S+) core-hours", done.stdout))
        self.assertLess(steered, watched)
