"""pacer, Spark and a real kubelet. It runs inside the cluster's network: see cluster.sh."""

import base64
import json
import os
import re
import subprocess
from pathlib import Path

from support.kubernetes import IN_THE_OPEN, OnKubernetes


class Wrapped(OnKubernetes):
    def test_cluster_mode_grows_survives_a_deleted_pod_and_shrinks_with_no_task_rerun(self):
        own = self.with_own_plugin()
        self.attach(self.settings("cluster") | own, "--max-nodes", 3, *self.over_tls())
        self.until(lambda: len(self.workers()) == 3)

        (parcel,) = json.loads(self.kubectl("get", "secrets", "--output=json"))["items"]
        token = base64.b64decode(parcel["data"]["token"]).decode()
        self.assertNotIn(token, self.kubectl("get", "pods,configmaps", "--output=json"))

        self.kubectl("delete", "pod", self.pods("executor")[0])
        self.until(lambda: len(self.workers()) == 4)
        self.order("hurry")
        self.until((self.stage / "mapped").exists)
        self.until(lambda: len(self.pods("executor")) == 1)
        self.finish_job()

        self.assert_no_map_ran_twice()
        self.assert_steered_through(1, 3, 1)
        self.assertTrue(own["spark.own.mark"].exists())
        self.assertNotIn(token, self.said)

    def test_client_mode_grows(self):
        self.attach(self.settings("client"), "--max-nodes", 2)
        self.until(lambda: len(self.workers()) == 2)
        self.finish_job()
        self.assert_steered_through(1, 2)

    def test_a_job_that_gets_no_pod_at_all_still_fails(self):
        self.limit_pods_to(0)
        impatient = {"spark.kubernetes.allocation.executor.timeout": "5s"}
        self.attach(self.settings("client") | impatient, "--max-nodes", 2)
        self.assertNotEqual(self.job.wait(300), 0)
        self.assertIn("Max number of executor failures", self.log())

    def test_a_submitter_that_may_make_no_secret_is_steered_too(self):
        kinds = "pods,services,configmaps,networkpolicies"
        self.kubectl("create", "role", "submitter", "--verb=*", f"--resource={kinds}")
        self.account("submitter", "--role=submitter")
        token = self.write("token", self.kubectl("create", "token", "submitter").strip())
        as_submitter = {"spark.kubernetes.authenticate.submission.oauthTokenFile": token}
        self.attach(self.settings("cluster") | as_submitter, "--max-nodes", 1, *IN_THE_OPEN)
        self.until(self.workers)
        self.assertEqual(self.names("secrets"), [])
        self.finish_job()
        self.assert_steered_through(1)

    def test_a_job_whose_driver_cannot_reach_pacer_runs_without_it(self):
        self.order("hurry")
        self.attach(self.settings("cluster"), "--max-nodes", 2)
        self.until(self.workers)
        self.assertNotIn("pacer.SparkPlugin", self.kubectl("get", "configmaps", "--output=json"))
        self.finish_job()
        self.assertRegex(self.log(), r"the job runs without pacer: .* cannot reach pacer at .*--listen")

    def test_a_jar_that_kubernetes_refuses_is_not_named(self):
        self.refuse_objects_named("-pacer")
        self.order("hurry")
        self.attach(self.settings("cluster"), "--max-nodes", 2, *IN_THE_OPEN)
        self.finish_job()
        self.assertRegex(
            self.log(), r"without pacer: Kubernetes takes neither .*not in this namespace.*fix: "
        )

    def refuse_objects_named(self, ending):
        """By an admission rule, as a cluster's owner might."""
        common = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": self.namespace}}
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["*"]}
        policy = {
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [
                {"expression": f"!request.name.endsWith('{ending}')", "message": "not in this namespace"}
            ],
        }
        here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.namespace}}}
        binding = {"policyName": self.namespace, "validationActions": ["Deny"], "matchResources": here}
        for kind, spec in (
            ("ValidatingAdmissionPolicy", policy),
            ("ValidatingAdmissionPolicyBinding", binding),
        ):
            file = self.write("rule.json", json.dumps(common | {"kind": kind, "spec": spec}))
            self.kubectl("create", "--filename", file)
        probe = ["kubectl", "-n", self.namespace, "create", "configmap", f"a{ending}", "--dry-run=server"]
        self.wait_for(lambda: subprocess.run(probe, capture_output=True).returncode != 0)


class OlderSparks(OnKubernetes):
    """Each has another Scala, or another major version of Kubernetes' client, than the newest."""

    maps = 60

    def grow_in_cluster_mode(self, spark):
        self.spark = self.environment["SPARK_HOME"] = Path(spark)
        load = '"$@" | ctr --namespace k8s.io images import -'
        image = (Path(__file__).with_name("image.sh"), "spark", self.spark.name, self.spark)
        subprocess.run(["sh", "-c", load, "sh", *image], check=True, stdout=subprocess.DEVNULL)
        own = {"spark.kubernetes.container.image": f"localhost/spark:{self.spark.name}"}
        self.limit_pods_to(3)
        self.attach(self.settings("cluster") | own, "--max-nodes", 3, *IN_THE_OPEN)
        self.until(lambda: len(self.workers()) == 2)
        self.assertEqual(len(self.names("secrets")), 1)
        self.finish_job()
        self.assert_steered_through(1, 3)

    def test_the_oldest(self):
        self.grow_in_cluster_mode(os.environ["OLDER_SPARKS"].split(":")[0])

    def test_the_last_of_spark_3(self):
        self.grow_in_cluster_mode(os.environ["OLDER_SPARKS"].split(":")[1])


class Served(OnKubernetes):
    def test_cluster_mode_survives_a_quota_and_a_killed_pod(self):
        settings = self.settings("cluster") | self.served(deadline="90s", most=4)
        self.kubectl("create", "secret", "generic", "pacer", f"--from-literal=token={self.token}")
        settings["spark.kubernetes.driver.secretKeyRef.PACER_TOKEN"] = "pacer:token"
        self.limit_pods_to(3)
        self.maps = 200
        self.launch(*self.submit(settings))

        self.until(lambda: re.search(r"WARN pacer: .*only 2 of [34] executors came", self.driver_log()))
        self.kubectl("delete", "pod", self.pods("executor")[0], "--force")
        self.until(lambda: len(self.workers()) == 3)
        self.kubectl("delete", "quota", "few")
        self.until(lambda: len(self.pods("executor")) > 2)
        self.finish_job()

        run = self.the_run()
        self.assertEqual(run["state"], "succeeded")
        self.assertIn("a quota", str(run["warnings"]))
        self.assertNotIn(self.token, self.said)

    def test_client_mode_grows_for_its_deadline(self):
        settings = self.settings("client") | self.served(deadline="2m", most=2)
        self.launch(*self.submit(settings | {"spark.pacer.token": self.token}))
        self.until(lambda: len(self.workers()) == 2)
        self.finish_job()
        self.assert_steered_through(2)
        self.assertEqual(self.json("jobs")["jobs"][0]["learned_from"], 1)
