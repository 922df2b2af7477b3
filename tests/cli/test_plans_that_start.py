"""Executors against what a platform leaves of a node, and the units and prices of a plan."""

from support.logs import Log, on_databricks
from support.program import FIXTURES, PacerTest

HEADER = "instance_type,vcpus,memory_gib,price_per_hour"
EMR = {"spark.emr.default.executor.cores": "4"}
TARGETS = """
[targets.emr]
provider = "emr"
region = "eu-west-1"
release = "emr-7.5.0"
[targets.rack]
provider = "ssh"
hosts = ["a", "b", "c", "d"]
cores = 8
price_per_hour = 2
currency = "eur"
"""


class PlanTest(PacerTest):
    def log(self, settings=(), **more):
        return Log(settings=settings, **more).stage().save(self.folder / "logs")

    def plan(self, log, *words):
        self.answer = self.json("plan", "--from", log, "--deadline", "30m", *words)
        self.notes = " ".join(self.answer["notes"])
        return self.answer["plan"]["clusters"][0]

    def executors_per_node(self, log, type_name):
        cluster = self.plan(log, "--types", type_name)
        return int(cluster["spark_submit_flags"][1]) / cluster["nodes"]


class Shapes(PlanTest):
    def test_all_of_an_executors_memory_counts_and_is_pasted(self):
        heap = {"spark.executor.memory": "8g"}
        self.assertEqual(self.executors_per_node(self.log(heap), "m5.4xlarge"), 4)
        for more in (
            {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": "12g"},
            {"spark.executor.pyspark.memory": "12g"},
            {"spark.executor.memoryOverheadFactor": "1.5"},
        ):
            self.assertEqual(self.executors_per_node(self.log(heap | more), "m5.4xlarge"), 2, more)
            flags = self.answer["plan"]["clusters"][0]["spark_submit_flags"]
            self.assertLessEqual({f"{key}={value}" for key, value in more.items()}, set(flags))

    def test_a_driver_in_the_cluster_needs_its_room(self):
        heap = {"spark.executor.memory": "9g", "spark.driver.memory": "4g"}
        types = ("--types", "m5.xlarge,r5.xlarge")
        self.assertEqual(self.plan(self.log(heap), *types)["instance_type"], "m5.xlarge")
        in_cluster = self.log(heap | {"spark.submit.deployMode": "cluster"})
        self.assertEqual(self.plan(in_cluster, *types)["instance_type"], "r5.xlarge")

    def test_pods_share_the_nodes_that_they_ran_on(self):
        selector = "spark.kubernetes.node.selector.node.kubernetes.io/instance-type"
        log = self.log({"spark.master": "k8s://https://cluster", selector: "m5.8xlarge"}, executors=12)
        self.assertEqual(self.executors_per_node(log, "m5.8xlarge"), 7)
        self.assertEqual(self.answer["last_cluster"]["clusters"][0]["nodes"], 2)

    def test_rapids_needs_gpus_without_asking_for_any(self):
        log = self.log({"spark.plugins": "com.nvidia.spark.SQLPlugin"})
        self.write(
            "plain.csv", f"{HEADER}\nm5.2xlarge,8,32,0.1\ninf1.2xlarge,8,16,0.3\ng5.2xlarge,8,32,1.2\n"
        )
        self.assertEqual(self.plan(log, "--catalog", "plain.csv")["instance_type"], "g5.2xlarge")
        self.assertIn("GPUs", self.refusal("plan", "--from", log, "--deadline", "1h", "--type", "m5.2xlarge"))

    def test_kubernetes_keeps_a_part_of_a_core(self):
        pods = {"spark.master": "k8s://https://cluster"}
        self.assertEqual(self.executors_per_node(self.log(pods), "m5.2xlarge"), 1)
        self.assertEqual(self.answer["plan"]["clusters"][0]["emr_instance_groups"], [])
        smaller = pods | {"spark.kubernetes.executor.request.cores": "3500m"}
        self.assertEqual(self.executors_per_node(self.log(smaller), "m5.2xlarge"), 2)

    def test_a_named_type_that_is_too_small_is_left_out_or_refused(self):
        log = self.log({"spark.executor.memory": "14g"})
        self.assertEqual(self.plan(log, "--types", "m5.xlarge,r5.xlarge")["instance_type"], "r5.xlarge")
        self.assertIn("m5.xlarge is left out", self.notes)
        refusal = self.refusal("plan", "--from", log, "--deadline", "30m", "--types", "m5.xlarge")
        self.assertIn("needs 4 cores and 15.4 GiB", refusal)

    def test_a_gpu_job_gets_gpus_or_stays_where_it_is(self):
        log = self.log({"spark.executor.resource.gpu.amount": "1", "spark.task.resource.gpu.amount": "0.25"})
        self.assertEqual(self.plan(log)["instance_type"], "")
        self.assertEqual(self.answer["cost_unit"], "node-hours")
        self.write("gpus.csv", f"{HEADER},gpus\nm5.2xlarge,8,32,0.1,0\ng5.2xlarge,8,32,1.2,1\n")
        cluster = self.plan(log, "--catalog", "gpus.csv")
        self.assertEqual(cluster["instance_type"], "g5.2xlarge")
        self.assertEqual(cluster["spark_submit_flags"][1], str(cluster["nodes"]))

    def test_a_setting_that_is_no_plain_word_is_not_pasted(self):
        log = self.log({"spark.executor.memory": "4g; reboot", "spark.task.cpus": "1"})
        self.assertNotIn("reboot", str(self.plan(log)["spark_submit_flags"]))

    def test_another_architecture_is_only_an_alternative_unless_allowed(self):
        log = self.log(system={"os.arch": "amd64"})
        self.write("two.csv", f"{HEADER}\nm5.xlarge,4,16,0.2\nm6g.xlarge,4,16,0.1\n")
        self.assertEqual(self.plan(log, "--catalog", "two.csv")["instance_type"], "m5.xlarge")
        self.assertEqual(self.answer["alternatives"][0]["clusters"][0]["instance_type"], "m6g.xlarge")
        self.assertIn("--arch any", self.notes)
        self.assertEqual(
            self.plan(log, "--catalog", "two.csv", "--arch", "any")["instance_type"], "m6g.xlarge"
        )
        on_arm = self.log(system={"os.arch": "aarch64"})
        self.assertEqual(self.plan(on_arm, "--catalog", "two.csv")["instance_type"], "m6g.xlarge")


class Platforms(PlanTest):
    def test_the_logs_platform_gives_the_types_the_boot_and_the_fee(self):
        log = self.log(EMR, cores=1)
        cluster = self.plan(log, "--families", "m5")
        self.assertEqual((self.answer["platform"], self.answer["boot_s"]), ("EMR", 420))
        self.assertIn("xlarge", cluster["emr_instance_groups"][1])
        self.assertAlmostEqual(
            cluster["cost"] / self.plan(log, "--families", "m5", "--surcharge", 0)["cost"], 1.25
        )

    def test_no_fee_is_added_to_node_hours(self):
        cluster = self.plan(self.log(on_databricks(1, "orders", "Standard_E8_v3")), "--nodes", 1)
        self.assertAlmostEqual(cluster["cost"], 2 * cluster["time_s"] / 3600)

    def test_databricks_gets_a_job_cluster(self):
        cluster = self.plan(self.log(on_databricks(1, "orders"), cores=8))
        expected = {"node_type_id": cluster["instance_type"], "num_workers": cluster["nodes"]}
        expected["driver_node_type_id"] = cluster["instance_type"]
        self.assertEqual((cluster["databricks_cluster"], cluster["emr_instance_groups"]), (expected, []))

    def test_a_target_gives_them_instead(self):
        self.write("pacer.toml", TARGETS)
        log = self.log({"spark.master": "spark://master:7077"}, cores=1)
        self.assertIn("--total-executor-cores", self.plan(log)["spark_submit_flags"])
        self.assertIn("xlarge", self.plan(log, "--on", "emr", "--families", "m5")["instance_type"])
        self.assertEqual(self.answer["boot_s"], 420)
        self.assertIn("no prices for eu-west-1, so those of us-east-1", self.err)
        cluster = self.plan(log, "--on", "rack")
        self.assertEqual((cluster["instance_type"], cluster["cost_unit"]), ("rack", "EUR"))
        self.assertLessEqual(cluster["nodes"], 3)


class Prices(PlanTest):
    def test_a_name_that_is_no_region_is_refused(self):
        for command in (("plan", "--deadline", "1h"), ("predict",), ("backtest",)):
            self.assertIn("no region", self.refusal(*command, "--from", self.log(), "--region", "mars-1"))

    def test_node_hours_are_never_set_beside_money(self):
        self.write("runs.csv", "instance_type,nodes,runtime_s\nOurBox,2,900\nOurBox,4,500\nm5.large,4,600\n")
        refusal = self.refusal("plan", "--from", "runs.csv", "--deadline", "1h", "--types", "ourbox,m5.large")
        self.assertIn("node-hours", refusal)
        cluster = self.plan("runs.csv", "--types", "OurBox")
        self.assertEqual((cluster["instance_type"], cluster["cost_unit"]), ("OurBox", "node-hours"))

    def test_costs_on_screen_have_their_unit(self):
        self.assertRegex(self.pacer("plan", "--from", self.log(), "--deadline", "1h"), r"cost [\d.]+ USD")
        self.assertIn(
            "cost, node-hours", self.pacer("backtest", "--from", FIXTURES / "spark/words", "--trials", 2)
        )

    def test_azures_names_keep_their_case(self):
        header = (
            "InstanceType,AcceleratorName,AcceleratorCount,vCPUs,MemoryGiB,GpuInfo,Price,SpotPrice,Region"
        )
        rows = [
            f"Standard_D8s_v5,,,8,32,,{price},0.1,{region}"
            for price, region in ((0.4, "eastus"), (0.8, "westeurope"))
        ]
        self.write("azure.csv", "\n".join([header, *rows]))
        log = self.log()
        east = self.plan(log, "--catalog", "azure.csv")
        west = self.plan(
            log, "--catalog", "azure.csv", "--region", "westeurope", "--types", "standard_d8s_v5"
        )
        self.assertEqual({east["instance_type"], west["instance_type"]}, {"Standard_D8s_v5"})
        self.assertAlmostEqual(west["cost"] / east["cost"], 2)
