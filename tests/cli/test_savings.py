"""`savings` and `advise`, on made-up logs whose waste is known."""

import json
import shlex
from datetime import datetime

from support.logs import Log, on_databricks
from support.program import FIXTURES, PacerTest

OPERATOR = {
    "spark.master": "k8s://cluster",
    "spark.kubernetes.driver.label.sparkoperator.k8s.io/app-name": "etl",
}


def narrow(name="etl", executors=10, **more):
    """Eight tasks of ten minutes, which two executors of four cores hold."""
    return Log(name, executors, **more).stage(tasks=8, seconds=600)


def busy(name="busy", executors=4, **more):
    return Log(name, executors, **more).stage(tasks=320, seconds=60)


class SavingsTest(PacerTest):
    def store(self, *logs):
        for log in logs:
            log.save(self.folder / "logs")
        self.pacer("import", "logs")

    def only_job(self, log, *words):
        (job,) = self.json("savings", "--from", log.save(self.folder / "single"), *words)["jobs"]
        return job

    def finding(self, job, kind):
        self.assertIn(kind, [finding["kind"] for finding in job["findings"]])
        return next(finding for finding in job["findings"] if finding["kind"] == kind)


class Ranking(SavingsTest):
    def test_the_largest_saving_comes_first_and_a_busy_job_gets_no_advice(self):
        self.store(busy(), narrow("small", 4), narrow("large", 10))
        ranking = self.json("savings")
        large, small, well = ranking["jobs"]
        self.assertEqual((ranking["unit"], large["job"], small["job"]), ("core-hours", "large", "small"))
        self.assertEqual((large["executors_now"], large["executors"]), (10, 2))
        self.assertEqual(large["settings"], {"spark.executor.instances": "2"})
        self.assertAlmostEqual(large["cost"], 40 * 600 / 3600)
        self.assertAlmostEqual(large["saving"], 32 * 600 / 3600, places=2)
        self.assertEqual((well["saving"], well["settings"], well["findings"]), (0, {}, []))
        self.assertAlmostEqual(ranking["saving"], large["saving"] + small["saving"])

    def test_prices_make_it_money_and_dates_make_it_monthly(self):
        self.store(*(narrow(settings={"spark.executor.memory": "10g"}) for _ in range(5)))
        ranking = self.json("savings", "--core-price", 0.04, "--gib-price", 0.005, "--currency", "eur")
        run = 10 * (4 * 0.04 + 11 * 0.005) / 6
        self.assertEqual(ranking["unit"], "EUR")
        self.assertAlmostEqual(ranking["cost"], 5 * run)
        self.assertAlmostEqual(ranking["per_month"]["saving"], 30.44 * 0.8 * run, places=1)

    def test_one_run_has_no_month(self):
        self.assertIsNone(self.only_job(narrow())["per_month"])

    def test_a_job_slows_only_as_far_as_it_may(self):
        def half_idle():
            return Log(executors=8).pause(1800).stage(tasks=640, seconds=30)

        tight, loose = (self.only_job(half_idle(), "--slower", share) for share in ("10%", "100%"))
        self.assertLessEqual(tight["time_s"], 1.1 * 2400)
        self.assertLess(loose["executors"], tight["executors"])

    def test_a_deadline_that_is_missed_calls_for_more_executors(self):
        self.store(busy())
        self.pacer("jobs", "busy", "--deadline", "15m")
        (job,) = self.json("savings")["jobs"]
        self.assertGreater(job["executors"], 4)
        self.assertLessEqual(job["upper_s"], 900)
        self.finding(job, "too_few_executors")
        self.pacer("jobs", "busy", "--deadline", "none")
        self.assertEqual(self.json("savings")["jobs"][0]["executors"], 4)

    def test_a_deadline_must_hold_on_the_largest_recent_input(self):
        self.store(*(Log(executors=8).stage(tasks=tasks, seconds=60) for tasks in (64, 256, 64, 64)))
        job = self.json("savings", "--deadline", "20m")["jobs"][0]
        self.assertGreaterEqual(4 * job["executors"] * 1200, 256 * 60)

    def test_a_new_run_is_seen_although_answers_are_kept(self):
        self.store(narrow())
        self.assertEqual(self.json("savings"), self.json("savings"))
        self.store(narrow(executors=2))
        self.assertEqual(self.json("savings")["saving"], 0)

    def test_jobs_that_cannot_be_judged_are_listed_and_stop_nothing(self):
        self.write("logs/table.csv", "job,instance_type,nodes,input_mb,runtime_s\nrows,m5.large,2,10,100\n")
        self.store(narrow(), Log("broken").stage().broken_job("no such table"))
        ranking = self.json("savings")
        reasons = {job["job"]: job["reason"] for job in ranking["skipped"]}
        self.assertEqual([job["job"] for job in ranking["jobs"]], ["etl"])
        self.assertIn("failed", reasons["broken"])
        self.assertIn("table", reasons["rows"])
        self.assertIn("'broken'", self.pacer("savings"))

    def test_an_empty_store_and_every_recorded_log_are_taken(self):
        self.assertIn("No jobs yet", self.pacer("savings"))
        self.pacer("import", FIXTURES)
        for job in self.json("savings")["jobs"]:
            self.assertTrue(0 <= job["saving"] < job["cost"], job)

    def test_names_stay_text_in_the_page(self):
        self.store(Log("<script>alert(1)</script>", 10).stage(8, 600).stage(1, 600, name="<b> at <i>.py:3"))
        self.pacer("savings", "--html", "page.html")
        page = (self.folder / "page.html").read_text()
        for raw in ("<script", "<b>", "<i>.py"):
            self.assertNotIn(raw, page)
        for shown in ("&#60;script", "&#60;i&#62;.py:3", "<svg", "--num-executors"):
            self.assertIn(shown, page)


class Findings(SavingsTest):
    def test_unused_memory_is_cut_with_a_margin_and_the_overhead_stays(self):
        job = self.only_job(Log(settings={"spark.executor.memory": "16g"}).shuffle([60] * 64, heap_mb=3000))
        self.assertEqual(
            job["settings"], {"spark.executor.memory": "5g", "spark.executor.memoryOverhead": "1638m"}
        )
        self.assertEqual(job["saving"], 0)
        self.assertAlmostEqual(job["saving_gib_hours"], 4 * 11 * 240 / 3600)

    def test_the_highest_peak_of_any_run_counts(self):
        settings = {"spark.executor.memory": "16g"}
        self.store(*(Log(settings=settings).shuffle([60] * 64, heap_mb=mb) for mb in [12000] + [3000] * 9))
        self.assertEqual(self.json("savings")["jobs"][0]["settings"], {})

    def test_memory_is_never_cut_back_to_where_the_job_died(self):
        def on(heap):
            return Log(settings={"spark.executor.memory": heap}).shuffle([60] * 64, heap_mb=1500)

        self.store(on("16g"), on("16g"), on("4g").lose(0, "Command exited with code 52").broken_job("lost"))
        self.assertIn("--executor-memory 9g", self.pacer("advise", "--job", "etl"))

    def test_a_driver_that_died_of_memory_is_no_reason_for_larger_executors(self):
        self.store(
            busy(), busy().broken_job("OutOfMemoryError: Not enough memory to build and broadcast"), busy()
        )
        self.assertEqual(self.pacer("advise", "--job", "busy"), "")

    def test_partitions_stay_where_any_shuffle_needs_them(self):
        log = Log(executors=1, settings={"spark.sql.shuffle.partitions": "5000"}).begin_query()
        job = self.only_job(
            log.shuffle([0.05] * 5000, megabytes=0.01).shuffle([1] * 1000, megabytes=100).end_query()
        )
        self.assertEqual(job["settings"], {})

    def test_without_peaks_the_setting_that_records_them_is_named(self):
        job = self.only_job(busy(settings={"spark.executor.memory": "16g"}))
        self.assertEqual(job["settings"], {})
        self.assertIn(
            "spark.executor.metrics.pollingInterval", self.finding(job, "memory_not_measured")["text"]
        )

    def test_rented_nodes_move_to_a_sibling_with_less_memory(self):
        settings = on_databricks(7, "nightly") | {"spark.executor.memory": "40g"}
        job = self.only_job(Log(cores=8, settings=settings).shuffle([60] * 64, heap_mb=3000))
        self.assertEqual(json.loads(job["paste"]["text"]), {"node_type_id": "m5.2xlarge", "num_workers": 4})

    def test_executors_killed_for_memory_get_more_although_it_costs(self):
        log = busy(settings={"spark.executor.memory": "6g"})
        job = self.only_job(log.lose(0, "Container killed by YARN for exceeding memory limits"))
        self.assertEqual(job["settings"], {"spark.executor.memoryOverhead": "1280m"})
        self.assertEqual(job["saving"], 0)

    def test_garbage_collection_and_spill(self):
        job = self.only_job(Log().shuffle([60] * 64, metrics={"JVM GC Time": 30_000}))
        self.assertEqual(self.finding(job, "garbage_collection")["settings"], {"spark.executor.memory": "2g"})
        spilled = {"Disk Bytes Spilled": 2 * 10**9, "Memory Bytes Spilled": 3 * 10**8}
        job = self.only_job(Log().shuffle([60] * 64, metrics=spilled))
        self.assertIn("128.0 GB", self.finding(job, "spill")["text"])

    def test_a_skewed_join_is_divided_and_other_skew_is_left_to_the_code(self):
        def skewed(parents):
            log = Log(settings={"spark.sql.adaptive.enabled": "false"}).begin_query()
            return log.stage(16, 10).stage(16, 10).shuffle([600] + [10] * 63, parents=parents).end_query()

        join = self.finding(self.only_job(skewed([0, 1])), "skew")
        self.assertEqual((join["advised"], join["stage"], join["code"]), (True, 2, "job.py:12"))
        self.assertEqual(join["settings"], {"spark.sql.adaptive.enabled": "true"})
        other = self.finding(self.only_job(skewed([1])), "skew")
        self.assertEqual((other["advised"], other["settings"], other["saving"]), (False, {}, 0))
        self.assertGreater(other["worth_s"], 400)

    def test_savings_that_overlap_are_counted_once(self):
        log = Log(executors=10, settings={"spark.sql.shuffle.partitions": "2"}).begin_query()
        job = self.only_job(log.pause(300).shuffle([600, 600], megabytes=500).end_query())
        self.assertGreater(sum(finding["worth"] for finding in job["findings"]), job["cost"])
        self.assertAlmostEqual(sum(finding["saving"] for finding in job["findings"]), job["saving"])
        self.assertLess(job["saving"], job["cost"])

    def test_tiny_tasks_are_merged(self):
        log = Log(executors=1, settings={"spark.sql.shuffle.partitions": "5000"}).begin_query()
        job = self.only_job(log.shuffle([0.05] * 5000, megabytes=0.01).end_query())
        self.assertEqual(job["settings"], {"spark.sql.shuffle.partitions": "12"})

    def test_what_only_the_code_can_mend_is_named_and_not_counted(self):
        log = Log().stage(64, 60, wasted_s=30).pause(600).stage(1, 300, name="csv at export.py:40")
        job = self.only_job(log, "--slower", "0")
        self.assertEqual(job["saving"], 0)
        self.assertEqual(self.finding(job, "single_task")["code"], "export.py:40")
        self.assertAlmostEqual(self.finding(job, "driver")["worth_s"], 600, delta=1)
        for kind in ("failed_attempts", "idle_executors"):
            self.finding(job, kind)

    def test_steering_and_spot_come_on_top(self):
        log = Log(executors=10).stage(400, 60).stage(2, 1200)
        job = self.only_job(log, "--core-price", 0.05, "--spot-discount", "60%")
        for kind in ("steering", "spot"):
            self.assertFalse(self.finding(job, kind)["advised"])
            self.assertGreater(self.finding(job, kind)["worth"], 0)


class Pasting(SavingsTest):
    def test_each_platform_gets_its_own_form(self):
        emr = [{"Classification": "spark-defaults", "Properties": {"spark.executor.instances": "2"}}]
        for settings, expected in [
            ({}, "--num-executors 2"),
            ({"spark.master": "spark://master:7077"}, "--total-executor-cores 8"),
            ({"spark.dynamicAllocation.enabled": "true"}, "--conf spark.dynamicAllocation.maxExecutors=2"),
            (OPERATOR, "spec:\n  executor:\n    instances: 2"),
            (
                {"spark.emr.default": "1"},
                shlex.join(["--configurations", json.dumps(emr, separators=(",", ":"))]),
            ),
            ({"spark.master": "custom:emr-serverless"}, "--conf spark.executor.instances=2"),
            ({"spark.dataproc.sql": "1"}, "--properties=spark.executor.instances=2"),
            (on_databricks(7, "nightly"), '{"node_type_id":"r5.2xlarge","num_workers":2}'),
        ]:
            with self.subTest(expected):
                self.assertEqual(self.only_job(narrow(settings=settings))["paste"]["text"], expected)

    def test_advise_prints_only_flags_or_nothing(self):
        self.store(narrow(), busy())
        self.assertEqual(self.pacer("advise", "--job", "etl", "--deadline", "15m"), "--num-executors 2\n")
        self.assertEqual(self.pacer("advise", "--job", "busy"), "")
        self.assertEqual(self.pacer("advise", "--job", "never run"), "")
        self.assertIn("no history", self.err)
        self.assertEqual(self.pacer("advise", "--job", "etl", "--deadline", "1m", status=3), "")

    def test_advice_that_was_taken_is_still_printed(self):
        self.store(*(narrow(executors=n, settings={"spark.executor.instances": str(n)}) for n in (10, 2)))
        self.assertEqual(self.pacer("advise", "--job", "etl"), "--num-executors 2\n")

    def test_a_logs_own_text_never_reaches_the_shell(self):
        self.store(busy(), busy(settings={"spark.speculation": "$(reboot)"}))
        self.assertEqual(self.pacer("advise", "--job", "busy"), "")


class OverTime(SavingsTest):
    def test_a_change_is_judged_on_the_same_input(self):
        def night(executors, tasks):
            return Log(executors=executors).stage(tasks=tasks, seconds=60)

        # Twice the input on half the executors takes four times as long, and costs the same for a byte.
        self.store(night(8, 320), night(8, 320), night(4, 640), night(4, 640))
        (change,) = self.json("savings")["jobs"][0]["changes"]
        self.assertEqual(change["what"], "8 to 4 executors")
        self.assertAlmostEqual(change["after"]["time_s"] / change["before"]["time_s"], 2, places=1)
        self.assertAlmostEqual(change["saved"], 0, delta=0.1)

    def test_the_saving_to_date_sums_the_runs_since(self):
        self.store(narrow(), *(narrow(executors=2) for _ in range(3)))
        self.assertAlmostEqual(self.json("savings")["saved_to_date"], 3 * 32 * 600 / 3600)
        self.assertIn("10 to 2 executors", self.pacer("savings"))

    def test_a_growing_job_is_given_its_date(self):
        nights = [Log(executors=1).stage(tasks=4, seconds=600 + 10 * night) for night in range(10)]
        self.store(*nights)
        self.assertIsNone(self.json("savings")["jobs"][0]["drift"])
        self.pacer("jobs", "etl", "--deadline", "1000")
        misses_at = datetime.fromisoformat(self.json("savings")["jobs"][0]["drift"]["misses_at"])
        self.assertAlmostEqual((misses_at.timestamp() - nights[-1].now / 1000) / 86400, 31, delta=0.1)
        self.assertIn(f"from about {misses_at.date()}", " ".join(self.pacer("savings").split()))

    def test_noise_is_no_drift(self):
        self.store(
            *(Log(executors=1).stage(4, seconds) for seconds in (600, 640, 590, 630, 610, 600, 650, 620))
        )
        self.assertIsNone(self.json("savings", "--deadline", "700")["jobs"][0]["drift"])
