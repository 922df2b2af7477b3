"""Lists, a line for each, what scripts can rely on: options, keys, routes, metrics and JSON fields."""

import json
import re
import shlex
import shutil

from support.program import FIXTURES
from support.release import HOLD, JOB, RELEASES, ReleaseTest
from support.servers import serve

PROVIDERS = ("local", "ssh", "exec", "ec2", "emr", "openstack")

# Each has a name in the contract, and they run in this order.
COMMANDS = {
    "inspect": "inspect words binary.jhist runs.csv job.py",
    "jobs": "jobs",
    "jobs NAME": "jobs etl",
    "jobs --export": "jobs --export",
    "runs": "runs",
    "predict": "predict --job etl --nodes 2,32",
    "predict --executors": "predict --job words --executors 2",
    "plan": "plan --job etl --deadline 20m --catalog prices.csv",
    "run --dry-run": "run --dry-run --on here --job words --deadline 1h -- spark-submit job.py",
    "simulate": "simulate --job words",
    "simulate --fluid": "simulate --fluid fluid-stage.toml",
    "backtest": "backtest --job words --trials 5",
    "backtest --replay": "backtest --job words --replay 1",
    "identify": "identify --from readings.csv",
    "hold --backtest": "hold --backtest --service-time 2m --for 1h",
    "report": "report {crashed_run}",
    "cleanup": "cleanup --on here",
    "doctor": "doctor",
    "import": "import words runs.csv job.py",
    "jobs --register": "jobs etl --register -- spark-submit job.py",
    "jobs --forget": "jobs etl --forget",
}
PATHS = (
    "/jobs",
    "/jobs/etl",
    "/jobs/etl/prediction",
    "/jobs/etl/plan?deadline=20m",
    "/backtests",
    "/runs",
    "/holds",
)
ON_EMR = "m5.xlarge"  # Only a type that EMR has gets instance groups.
KINDS = {bool: "boolean", int: "number", float: "number", str: "string"}


def fields(value, path=""):
    """Every field that has a value, with its kind."""
    if isinstance(value, dict):
        return {line for key, inner in value.items() for line in fields(inner, f"{path}.{key}")}
    if isinstance(value, list):
        return {line for inner in value for line in fields(inner, f"{path}[]")}
    return set() if value is None else {f"{path} {KINDS[type(value)]}"}


def document(name, value):
    return {f"{name}: {line}" for line in fields(value)}


def promised(section):
    """What the releases had in one section of their contracts."""
    contracts = [json.loads((release / "contract.json").read_text()) for release in RELEASES]
    return {line for contract in contracts for line in contract[section]}


class Survey(ReleaseTest):
    """Each method gives a section of the contract, from a store that has been put back."""

    def options(self):
        found = set()
        for command in re.findall(r"^  ([a-z]+) {2,}", self.pacer("--help"), re.MULTILINE):
            names = re.findall(r"^ +(--[a-z-]+)", self.pacer(command, "--help"), re.MULTILINE)
            found |= {command, *(f"{command} {name}" for name in names)}
        return found

    def keys(self):
        options = [line.split(" --") for line in self.options() if " --" in line]
        options = [(command, name) for command, name in options if name != "config"]
        found = self.known_keys("", {name for _, name in options})
        for command in {command for command, _ in options}:
            found |= self.known_keys(command, {name for owner, name in options if owner == command})
        for provider in PROVIDERS:
            text = f'[targets.a]\nprovider = "{provider}"\n'
            found |= self.listed_keys(f"{provider} target", text, "cleanup --on a --config")
        found |= self.listed_keys("workload job", "[[jobs]]\n", "plan --deadline 1h --workload")
        found |= self.listed_keys("scenario", "", "simulate --fluid")
        return found | self.listed_keys("scenario stage", "[[stages]]\n", "simulate --fluid")

    def known_keys(self, table, names):
        """A key is known if it does not draw the complaint that a made-up one does; its value may be bad."""

        def complaint(*keys):
            text = f"[{table}]\n" if table else ""
            text += "".join(f'{key.replace("-", "_")} = "1"\n' for key in keys)
            process = self.start("runs", "--config", self.write("keys.toml", text))
            said = process.communicate()[1]
            return said if process.returncode else ""

        unknown = re.search(r"made_up(: .+)", complaint("made_up"))
        if not unknown:  # The command has no table.
            return set()
        if complaint(*names):
            names = {name for name in names if unknown[1] not in complaint(name)}
        return {f"[{table}] {name}" for name in names}

    def listed_keys(self, place, text, command):
        """Those that pacer offers in place of a made-up one."""
        said = self.refusal(*shlex.split(command), self.write("keys.toml", text + "made_up = 1\n"))
        return {f"{place}: {key.replace('_', '-')}" for key in re.search(r"use: (.+)", said)[1].split(", ")}

    def routes(self):
        self.serve()
        found = {f"GET {path}" for path in ("/", "/healthz", "/metrics") if self.ask("GET", path)[0] == 200}
        for path, methods in self.api("/openapi.json")["paths"].items():
            for method, route in methods.items():
                body = route.get("requestBody", {}).get("content", {}).get("application/json", {})
                names = [one["name"] for one in route.get("parameters", []) if "name" in one]
                names += body.get("schema", {}).get("properties", [])
                found |= {f"{method.upper()} {path} {name}".strip() for name in ("", *names)}
        for path in PATHS:
            found |= document(f"GET {path}", self.api(path))
        for run in self.api("/runs")["runs"]:
            found |= document("GET /runs/RUN", self.api(f"/runs/{run['run_id']}"))
        plan = "/jobs/etl/plan?deadline=20m"
        found |= document(f"GET {plan}", self.api(f"{plan}&types={ON_EMR}"))
        return found | document("POST /jobs/words/backtest", self.api("/jobs/words/backtest", {"trials": 5}))

    def commands(self):
        shutil.copy(FIXTURES.parents[1] / "examples/fluid-stage.toml", self.folder)
        found = document("plan", self.json(*shlex.split(COMMANDS["plan"]), "--types", ON_EMR))
        for name, words in COMMANDS.items():
            command, *rest = shlex.split(words.format(crashed_run=self.crashed_run))
            # The doctor finds fault with the crashed hold.
            found |= document(name, self.json(command, *rest, status=int(command == "doctor")))
        impossible = self.json("plan", "--job", "words", "--deadline", 1, status=3)
        return found | document("plan, with none feasible", impossible)

    def steering(self):
        """What shows only while a run and a hold are going, and at their ends."""
        heard = []
        webhook = serve(
            self.addCleanup, lambda *request: heard.append(json.loads(request[3])) or (200, {}, "")
        )
        self.serve()
        sizes = ("--policy", "fixed", "--nodes", 1)
        run = ("--on", "here", "--job", "words", "--deadline", "1h", *sizes, "--webhook", webhook, *JOB)
        found = document("run", self.json("run", *run, 1)) | document("webhook", heard[-1])

        hold = self.start(HOLD[0], "--json", *HOLD[1:])
        started = self.api("/jobs/words/runs", {"deadline": "1h", "max_nodes": 1}, 202)
        self.addCleanup(self.cancel, started["run_id"])
        self.wait_for(
            lambda: all(
                name in self.ask("GET", "/metrics")[1]
                for name in ("run_forecast_sec", "hold_service_time_sec")
            ),
            60,
        )
        for name, labels in re.findall(r"^(\w+)(?:\{(.*)\})? ", self.ask("GET", "/metrics")[1], re.MULTILINE):
            found |= {f"metric {name} {label}".strip() for label in ("", *re.findall(r'(\w+)="', labels))}
        found |= document("POST /jobs/words/runs", started)
        found |= document("POST /runs/RUN/cancel", self.api(f"/runs/{started['run_id']}/cancel", {}, 202))
        held = next(one for one in self.api("/holds")["holds"] if one["state"] == "running")
        found |= document("cancel", self.json("cancel", held["run_id"]))
        return found | document("hold", json.loads(hold.communicate(timeout=60)[0]))

    def cancel(self, run):
        """Its pacer is not this test's child, so the test waits for it here."""
        self.start("cancel", run).communicate()
        self.wait_for(lambda: self.api(f"/runs/{run}")["state"] != "running")
