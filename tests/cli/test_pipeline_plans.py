"""Planning and backtesting a workload whose jobs wait for each other."""

import json
from xml.etree import ElementTree

from support.logs import Log
from support.program import PacerTest

DIAMOND = {"publish": ["long", "short"], "long": ["extract"], "short": ["extract"], "extract": []}
TASKS = {"extract": 64, "long": 512, "short": 32, "publish": 64}
MARKET = ("--types", "m5.xlarge", "--max-nodes", 32, "--boot", 120)


class PipelinePlans(PacerTest):
    def setUp(self):
        super().setUp()
        for job, tasks in TASKS.items():
            self.pacer("import", Log(job).stage(tasks, seconds=30).save(self.folder / job))

    def workload(self, graph, **lines):
        tables = (
            f'[[jobs]]\nname = "{job}"\nafter = {json.dumps(after)}\n{lines.get(job, "")}\n'
            for job, after in graph.items()
        )
        return self.write("nightly.toml", "".join(tables))

    def plan(self, deadline, *options, graph=DIAMOND, **lines):
        plan = self.json(
            "plan", "--workload", self.workload(graph, **lines), "--deadline", deadline, *options
        )
        return plan["plan"], {step["job"]: step for step in plan["plan"]["steps"]}

    def test_the_critical_path_gets_the_nodes(self):
        plan, steps = self.plan("25m", *MARKET)
        self.assertLessEqual(plan["upper_s"], 1500)
        self.assertGreater(steps["long"]["nodes"], 2 * steps["short"]["nodes"])
        for job, after in DIAMOND.items():
            for earlier in after:
                self.assertGreaterEqual(steps[job]["start_s"], steps[earlier]["end_s"])
                self.assertGreater(steps[job]["deadline_s"], steps[earlier]["deadline_s"])

    def test_a_jobs_own_deadline_is_kept(self):
        _, free = self.plan("2h", *MARKET)
        _, pressed = self.plan("2h", *MARKET, extract='deadline = "200s"')
        self.assertGreater(free["extract"]["upper_s"], 200)
        self.assertLessEqual(pressed["extract"]["upper_s"], 200)

    def test_a_cluster_is_kept_in_place_of_a_boot(self):
        _, steps = self.plan("1h", *MARKET, graph={"extract": [], "publish": ["extract"]})
        self.assertEqual(steps["publish"]["keeps_cluster_of"], "extract")

    def test_it_is_drawn(self):
        file = self.workload(DIAMOND)
        said = self.pacer("plan", "--workload", file, "--deadline", "25m", *MARKET, "--plot", "gantt.svg")
        self.assertRegex(said, r"\* +long .*#+")
        drawn = "".join(ElementTree.parse(self.folder / "gantt.svg").getroot().itertext())
        for job in DIAMOND:
            self.assertIn(job, drawn)

    def test_an_impossible_deadline_names_the_critical_path(self):
        said = self.pacer("plan", "--workload", self.workload(DIAMOND), "--deadline", "3m", *MARKET, status=3)
        self.assertRegex(" ".join(said.split()), r"extract \S+ > long \S+ > publish")

    def test_a_bad_graph_is_refused_with_its_line(self):
        def refusal(file):
            return self.refusal("plan", "--workload", file, "--deadline", "1h")

        self.assertRegex(refusal(self.workload(DIAMOND | {"extract": ["publish"]})), r"toml:\d+.*circle")
        self.assertRegex(refusal(self.workload(DIAMOND | {"short": ["extrct"]})), r"toml:(9|11)\b.*extrct")
        twice = self.workload(DIAMOND).read_text() + '[[jobs]]\nname = "long"\n'
        self.assertRegex(refusal(self.write("twice.toml", twice)), r"toml:1[78].*long")

    def test_a_backtest_scores_each_way_to_divide(self):
        chain = self.workload({"extract": [], "publish": ["extract"]})
        scores = {
            row["policy"]: row
            for row in self.json("backtest", "--workload", chain, "--trials", 20)["policies"]
        }
        self.assertGreaterEqual(scores["forecast"]["met_share"], 0.9)
        self.assertLess(scores["forecast"]["mean_cost"], scores["proportional"]["mean_cost"])
