import json
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

from support.program import FIXTURES, PacerTest

RUNS, LOG = FIXTURES / "tables/runs.csv", FIXTURES / "spark/words"


class Advice(PacerTest):
    def test_predict_answers_each_size_in_order(self):
        said = self.json("predict", "--from", RUNS, "--nodes", "8,2-3")["predictions"]
        self.assertEqual([p["nodes"] for p in said], [8, 2, 3])
        self.assertAlmostEqual(said[1]["time_s"], 1260, delta=60)
        self.assertTrue(all(p["upper_s"] > p["time_s"] for p in said))

    def test_a_stored_fit_is_kept_and_gives_the_same_answer(self):
        self.pacer("import", RUNS)
        question = ("predict", "--job", "etl", "--nodes", 5, "--type", "c5.xlarge")
        self.assertEqual(self.json(*question), self.json(*question))
        self.assertIn("never ran on c5.xlarge", self.err)
        with closing(sqlite3.connect(self.home / "pacer.db")) as store:
            self.assertGreater(store.execute("SELECT count(*) FROM fits").fetchone()[0], 0)

    def test_the_input_is_measured_without_markers(self):
        self.write("data/day=1/part-0", bytes(3_000_000))
        self.write("data/day=2/part-0", bytes(1_000_000))
        self.write("data/day=2/_SUCCESS", bytes(1_000_000))
        for path in ("data", "data/day=*"):
            self.assertEqual(
                self.json("predict", "--from", RUNS, "--input-path", path)["predictions"][0]["input_mb"], 4
            )

    def test_plan_explains_itself_and_draws_the_frontier(self):
        text = self.pacer("plan", "--from", RUNS, "--deadline", "10m", "--plot", "frontier.svg")
        for part in (
            "cheapest way",
            "It last ran on 16 x m5.large",
            "Alternatives",
            "@",
        ):
            self.assertIn(part, text)
        self.assertIn("months ago", self.err)
        self.assertTrue(ElementTree.parse(self.folder / "frontier.svg").findall("{*}circle"))

    def test_plan_shows_the_schedule_of_a_job_with_a_log(self):
        question = ("plan", "--from", LOG, "--type", "m5.large", "--deadline", "10m")
        self.assertIn("Steered by 'pacer run'", self.pacer(*question))
        said = self.json(*question)
        schedule = said["schedule"]
        self.assertEqual(schedule["sizes"][0]["at_s"], 0)
        self.assertLessEqual(schedule["time_s"], schedule["upper_s"])
        self.assertAlmostEqual(
            schedule["saving_share"], 1 - schedule["cost"] / said["plan"]["cost"], places=4
        )
        self.assertIsNone(self.json("plan", "--from", RUNS, "--deadline", "10m")["schedule"])

    def test_a_backtest_takes_rough_weather_and_scores_the_bound(self):
        question = ("backtest", "--from", LOG, "--trials", 30, "--policies", "forecast")
        self.assertIn("slow spell", self.pacer(*question, "--weather", "Rough"))
        self.assertGreater(self.json(*question)["policies"][0]["bound_held_share"], 0.8)
        self.pacer(*question, "--weather", "foul", status=2)
        self.assertIn("rough", self.err)

    def test_an_impossible_deadline_starts_nothing(self):
        self.assertIn("boot", self.json("plan", "--from", RUNS, "--deadline", "1m", status=3)["obstacle"])
        self.pacer("import", LOG, "--job", "job", "--type", "local")
        self.assertIn(
            "nearest",
            self.pacer(
                "run", "--dry-run", "--job", "job", "--deadline", 1, "--", "spark-submit", "job.py", status=3
            ),
        )
        self.assertEqual(self.json("runs")["runs"], [])

    def test_a_workload_holds_each_jobs_own_deadline(self):
        jobs = "".join(f'[[jobs]]\nname = "{name}"\nfrom = "{RUNS}"\n' for name in "ab")
        jobs += 'input = "3GB"\ndeadline = "15m"\n'
        plan = self.json("plan", "--workload", self.write("batch.toml", jobs), "--deadline", "2h")["plan"]
        self.assertEqual(plan["clusters"][0]["jobs"], ["b", "a"])
        self.write("batch.toml", jobs + '[[jobs]]\nname = "stranger"\n')
        self.assertIn(
            "'stranger' has no history", self.refusal("plan", "--workload", "batch.toml", "--deadline", "2h")
        )

    def test_options_come_from_pacer_toml_and_the_command_line_wins(self):
        self.write(
            "pacer.toml",
            f'Max_Nodes = 9\nfrom = "{RUNS}"\n[plan]\ntypes = ["m5.large"]\nbudget = 50\njson = true\n',
        )
        for words, nodes in (([], 9), (["--max-nodes", 5], 5)):
            self.assertEqual(json.loads(self.pacer("plan", *words))["plan"]["clusters"][0]["nodes"], nodes)

    def test_mistakes_name_their_place_and_remedy(self):
        self.assertIn(
            "fix: write it like 90s", self.refusal("plan", "--from", RUNS, "--deadline", "3 mnutes")
        )
        self.assertIn("'0' is not a size", self.refusal("predict", "--from", RUNS, "--nodes", 0))
        self.assertIn("auto, replay", self.refusal("predict", "--from", RUNS, "--model", "magic"))
        self.assertIn("after --", self.refusal("run", "--deadline", "3m", "spark-submit", "job.py"))
        self.write("pacer.toml", "\nmin_nodes = 40\nmax_nodes = 16\n")
        self.assertIn(
            "pacer.toml:2: min_nodes: it is 40", self.refusal("plan", "--from", RUNS, "--deadline", "1h")
        )
        self.write("pacer.toml", "dedline = 5\n")
        self.assertIn("pacer.toml:1: dedline", self.refusal("jobs"))

    def test_a_missing_spark_or_java_is_said(self):
        run = ("run", "--deadline", "3m", "--", "spark-submit", "job.py")
        self.environment |= {"PATH": "/nowhere", "JAVA_HOME": "", "SPARK_HOME": str(self.folder)}
        self.assertIn("set SPARK_HOME", self.refusal(*run))
        self.write("bin/spark-class", "")
        self.write("jars/none", "")
        self.assertIn("install Java", self.refusal(*run))

    def test_simulate_and_backtest_work_from_one_log(self):
        self.assertEqual([stage["tasks"] for stage in self.json("simulate", "--from", LOG)["stages"]], [2, 6])
        backtest = ("backtest", "--from", LOG, "--trials", 20, "--plot", "policies.svg")
        scores = self.json(*backtest)
        self.assertEqual(scores, self.json(*backtest))
        self.assertEqual(scores["policies"][-1]["met_share"], 1)
        ElementTree.parse(self.folder / "policies.svg")
