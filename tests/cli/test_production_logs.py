"""Which runs count, what their input was, and which job they are of."""

import io
import zipfile

from support.logs import Log, on_databricks
from support.program import PacerTest


class LogTest(PacerTest):
    def runs(self, *logs):
        folder = self.folder / f"logs{len(list(self.folder.iterdir()))}"
        for log in logs:
            log.save(folder)
        return self.json("inspect", folder)["runs"]

    def flaw(self, log):
        return self.runs(log)[0]["flaw"]

    def time_s(self, *words):
        return self.json("predict", *words)["predictions"][0]["time_s"]


class WholeRuns(LogTest):
    def test_a_job_that_its_query_no_longer_needs_is_no_failure(self):
        self.assertEqual(
            self.flaw(Log().begin_query().broken_job("Job 0 cancelled ").stage().end_query()), ""
        )
        failed = Log().begin_query().broken_job("Job aborted due to stage failure").stage().end_query()
        self.assertIn("failed", self.flaw(failed))

    def test_a_log_that_stops_at_a_query_says_so(self):
        self.assertIn("ends inside a SQL query", self.flaw(Log().begin_query().stage()))
        self.assertIn("query that failed", self.flaw(Log().begin_query().stage().end_query("no such table")))
        [run] = self.runs(Log().begin_query().end_query("no such table").begin_query().stage().end_query())
        self.assertTrue(run["learned_from"])
        self.assertIn("it went on", str(run["warnings"]))

    def test_a_stream_has_no_run_time(self):
        log = Log().add("$QueryStartedEvent", {}, "org.apache.spark.sql.streaming.StreamingQueryListener")
        self.assertIn("streaming", self.flaw(log.stage()))

    def test_an_attempt_is_superseded_whichever_is_imported_first(self):
        first = Log(app="application_7_7", attempt="1").stage().save(self.folder / "a")
        second = Log(app="application_7_7", attempt="2").stage().stage().save(self.folder / "b")
        self.json("import", second)
        self.json("import", first)
        self.assertEqual([run["learned_from"] for run in self.json("jobs", "etl")["runs"]], [False, True])

    def test_a_driver_that_died_between_jobs_is_told_by_the_other_runs(self):
        def whole():
            return Log().stage(name="load at job.py:3").stage(name="save at job.py:9")

        runs = self.runs(whole(), whole(), Log().stage(name="load at job.py:3"))
        self.assertEqual([run["learned_from"] for run in runs], [True, True, False])

    def test_so_is_one_that_died_between_statements_but_not_a_shorter_loop(self):
        def of(*queries):
            log = Log()
            for query in queries:
                log.begin_query(query).stage().end_query()
            return log

        runs = self.runs(of("insert into a", "insert into b"), of("insert into a"))
        self.assertEqual([run["learned_from"] for run in runs], [True, False])
        runs = self.runs(of("load day 20261201", "load day 20261202"), of("load day 20261203"))
        self.assertEqual([run["learned_from"] for run in runs], [True, True])

    def test_a_shutdown_after_the_last_success_fails_nothing(self):
        log = Log().stage()
        success = log.events.pop()
        log.broken_job("Job 1 cancelled because SparkContext was shut down").events.insert(-1, success)
        self.assertEqual(self.flaw(log), "")
        self.assertIn(
            "killed",
            self.flaw(Log().stage().broken_job("Job 1 cancelled because SparkContext was shut down")),
        )

    def test_lost_task_events_are_counted(self):
        log = Log().stage()
        del log.events[-10:-5]
        self.assertIn("5 of its 64 tasks", self.flaw(log))

    def test_rolling_parts_may_start_at_zero_and_be_zipped(self):
        lines = Log().stage().text().splitlines(keepends=True)
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as bundle:
            bundle.writestr("events_1_app", "".join(lines[30:]))
        self.write("eventlog_v2_app/events_0_app", "".join(lines[:30]))
        self.write("eventlog_v2_app/events_1_app.zip", packed.getvalue())
        [run] = self.json("inspect", "eventlog_v2_app")["runs"]
        self.assertEqual((run["tasks_succeeded"], run["flaw"]), (64, ""))

    def test_attempts_that_fail_take_their_time_in_a_replay(self):
        log = Log().stage(wasted_s=20).save(self.folder / "logs")
        self.assertAlmostEqual(self.time_s("--from", log, "--model", "replay"), 320, delta=3)


class Input(LogTest):
    def scan(self, files_bytes, seconds=60):
        return Log().begin_query(files_bytes=files_bytes).stage(seconds=seconds, read=1000).end_query()

    def test_a_scan_has_the_size_of_its_files(self):
        log = self.scan(4 * 10**9)
        [run] = self.runs(log)
        self.assertEqual((run["input_mb"], run["input_measure"]), (4000, "files"))
        self.assertAlmostEqual(
            self.time_s("--from", log.save(self.folder / "a"), "--input", "4GB"), 240, delta=3
        )

    def test_a_look_into_a_table_is_no_input_and_a_read_outside_sql_is(self):
        log = self.scan(4 * 10**9).begin_query("show", 500 * 10**9).stage(1, read=0).end_query()
        log.query = None
        self.assertEqual(self.runs(log.stage(30))[0]["input_mb"], 7000)

    def test_passes_over_data_on_disk_are_no_input(self):
        rdds = [{"RDD ID": 1, "Number of Partitions": 64, "Storage Level": {"Use Disk": True}}]
        self.assertEqual(self.runs(Log().stage(rdds=rdds).stage(rdds=rdds))[0]["input_mb"], 6400)

    def test_a_factor_scales_a_job_whether_or_not_its_size_is_known(self):
        for read in (10**8, 0):
            log = Log().stage(read=read).save(self.folder / str(read))
            self.assertAlmostEqual(self.time_s("--from", log, "--input", "2X"), 480, delta=10)
        self.assertIn("like 2x", self.refusal("predict", "--from", log, "--input", "0x"))

    def test_an_absurd_input_is_named_and_import_corrects_the_history(self):
        log = Log().stage(read=1000).save(self.folder / "logs")
        self.json("import", log)
        self.time_s("--job", "etl", "--input", "30GB")
        self.assertIn("far from those of 'etl'", self.err)
        self.json("import", log, "--input", "30GB")
        self.assertAlmostEqual(self.time_s("--job", "etl", "--input", "30GB"), 240, delta=3)
        self.assertNotIn("far from", self.err)

    def test_a_given_size_carries_over_to_runs_that_were_only_measured(self):
        self.json("import", self.scan(10**9).save(self.folder / "a"), "--input", "10GB")
        self.json("import", self.scan(2 * 10**9, seconds=120).save(self.folder / "b"))
        self.assertAlmostEqual(self.json("predict", "--job", "etl")["predictions"][0]["input_mb"], 20_000)


class Identity(LogTest):
    def jobs(self, *logs):
        return [run["job"] for run in self.runs(*logs)]

    def test_changing_parts_of_a_name_are_taken_out(self):
        names = (
            "sales 26-Dec-2026",
            "sales 02-Jan-2027",
            "sales 2026W52",
            "sales_26-Dec-2026_0300",
            "sales Sat Dec 26 03:00:01 UTC 2026",
            "sales 2026-12-26 03:00:01,123",
            "sales 12/26/26",
            "sales-x7k2p",
        )
        self.assertEqual(set(self.jobs(*(Log(name).stage() for name in names))), {"sales"})

    def test_a_suffix_that_could_be_a_word_stays(self):
        names = ["load-pgsql", "load-hdfs2", "load-v2prd"]
        self.assertEqual(self.jobs(*(Log(name).stage() for name in names)), names)

    def test_files_of_one_name_that_share_no_query_are_two_jobs(self):
        for folder, query in (
            ("sales", "insert into t1"),
            ("hr", "insert into t2"),
            ("new/sales", "insert into t1"),
        ):
            command = {"sun.java.command": f"SparkSubmit spark-internal -f /{folder}/daily.sql"}
            log = Log("SparkSQL::10.0.0.7", system=command).begin_query(query).stage().end_query()
            self.json("import", log.save(self.folder / "logs"))
        found = {job["name"]: job["runs"] for job in self.json("jobs")["jobs"]}
        self.assertEqual((found["daily.sql"], len(found)), (2, 2))

    def test_the_platforms_id_holds_across_imports_and_renamings(self):
        for job_id, title in ((1, "orders"), (2, "orders"), (1, "orders, renamed")):
            log = Log("Databricks Shell", settings=on_databricks(job_id, title)).stage()
            self.json("import", log.save(self.folder / "logs"))
        found = {job["name"]: job["runs"] for job in self.json("jobs")["jobs"]}
        self.assertEqual(found, {"orders": 2, "databricks-job-2": 1})

    def test_files_of_queries_are_jobs_of_their_own(self):
        def of(file):
            command = f"org.apache.spark.deploy.SparkSubmit spark-internal -f /deploy/{file}"
            return Log("SparkSQL::10.0.0.7", system={"sun.java.command": command}).stage()

        first, second, third = self.jobs(of("a.sql"), of("b.sql"), of("v2/a.sql"))
        self.assertEqual(first, third)
        self.assertNotEqual(first, second)

    def test_shells_are_told_apart_by_their_work_across_imports(self):
        for query, tasks in (
            ("select * from a where day = 1", 64),
            ("delete from b", 64),
            ("select * from a where day = 2", 80),
        ):
            log = Log("Spark shell").begin_query(query).stage(tasks).end_query()
            self.json("import", log.save(self.folder / "logs"))
        self.assertEqual(sorted(job["runs"] for job in self.json("jobs")["jobs"]), [1, 2])
