"""A test inside the network of tests/kubernetes/cluster.sh."""

import secrets
import subprocess
import time

from support.certificates import openssl
from support.staged import StagedTest

NODE = "10.244.0.1"
IN_THE_OPEN = ("--listen", NODE, "--no-tls")


class OnKubernetes(StagedTest):
    """Each test has a namespace, in which the service account `spark` may edit."""

    jar_scheme = "local://"

    def setUp(self):
        super().setUp()
        self.namespace = f"test-{secrets.token_hex(4)}"
        self.kubectl("create", "namespace", self.namespace)
        self.addCleanup(self.kubectl, "delete", "pods", "--all", "--force")
        self.account("spark", "--clusterrole=edit")
        self.wait_for(lambda: "default" in self.names("serviceaccounts"))

    def kubectl(self, *words):
        command = ["kubectl", "--namespace", self.namespace, *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def account(self, name, role):
        self.kubectl("create", "serviceaccount", name)
        self.kubectl("create", "rolebinding", name, role, f"--serviceaccount={self.namespace}:{name}")

    def names(self, kind, *flags):
        return self.kubectl("get", kind, *flags, "--output=jsonpath={.items[*].metadata.name}").split()

    def pods(self, role):
        return self.names("pods", f"--selector=spark-role={role}")

    def limit_pods_to(self, count):
        self.kubectl("create", "quota", "few", f"--hard=pods={count}")
        self.wait_for(lambda: self.kubectl("get", "quota", "few", "--output=jsonpath={.status.hard}"))

    def until(self, condition):
        """Asking Kubernetes takes a tenth of a second of a core, which the pods need."""

        def seldom():
            time.sleep(1)
            return condition()

        super().until(seldom)

    def driver_log(self):
        started = self.names("pods", "--selector=spark-role=driver", "--field-selector=status.phase!=Pending")
        return self.log() + "".join(self.kubectl("logs", pod) for pod in started)

    def last_words(self):
        return self.kubectl("get", "pods") + self.log()[-3000:] + self.driver_log()[-8000:]

    def settings(self, mode):
        settings = {
            "spark.master": "k8s://https://127.0.0.1:443",
            "spark.submit.deployMode": mode,
            "spark.driver.host": NODE,
            "spark.executor.instances": 1,
            "spark.kubernetes.namespace": self.namespace,
            "spark.kubernetes.report.interval": "1m",
            "spark.kubernetes.container.image": "localhost/spark:test",
            "spark.kubernetes.container.image.pullPolicy": "Never",
            "spark.kubernetes.authenticate.driver.serviceAccountName": "spark",
        }
        for role in ("driver", "executor"):
            settings[f"spark.kubernetes.{role}.request.cores"] = "100m"
            for key in ("mount", "options"):
                settings[f"spark.kubernetes.{role}.volumes.hostPath.stage.{key}.path"] = self.stage
        return settings

    def over_tls(self):
        certificate, key = self.folder / "pacer.crt", self.folder / "pacer.key"
        subject = ("-subj", "/CN=pacer", "-addext", f"subjectAltName=IP:{NODE}")
        openssl(
            "req", "-x509", "-nodes", "-newkey", "rsa:2048", *subject, "-out", certificate, "-keyout", key
        )
        return ("--listen", NODE, "--tls-cert", certificate, "--tls-key", key)

    def served(self, deadline, most):
        """Starts a server, and gives the settings that name it, but for the token."""
        self.token = self.environment["PACER_PLUGIN_TOKEN"] = secrets.token_hex(16)
        self.serve(*IN_THE_OPEN)
        del self.environment["PACER_TOKEN"], self.environment["PACER_PLUGIN_TOKEN"]
        return self.naming_the_server(deadline, most)

    def finish_job(self):
        """Spark leaves a driver's pod for its log. All else must go, at the latest with that pod."""
        super().finish_job()
        self.wait_for(lambda: not self.pods("executor"), 90)
        self.said = self.driver_log()
        self.kubectl("delete", "pods", "--selector=spark-role=driver")
        ours = {"kube-root-ca.crt", "pacer"}
        self.wait_for(lambda: set(self.names("pods,secrets,configmaps,services")) <= ours, 90)
