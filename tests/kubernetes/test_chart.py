"""pacer's image and Helm chart on the real cluster, with a real PostgreSQL."""

import json
import os
import random
import secrets
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import closing, suppress
from http.client import HTTPSConnection
from pathlib import Path

from support.dashboard import TOKEN
from support.kubernetes import NODE, OnKubernetes
from support.postgres import ESCAPED_PASSWORD, Postgres

HERE = Path(__file__).resolve().parent
CHART = HERE.parents[1] / "deploy/helm/pacer"


def pour(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


class Chart(OnKubernetes):
    def call(self, *words):
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr + self.kubectl("describe", "pods"))
        return done.stdout

    def ready_pods(self):
        """Their names, by address, as the Service has them."""
        slices = json.loads(
            self.kubectl(
                "get", "endpointslices", "--selector=kubernetes.io/service-name=pacer", "--output=json"
            )
        )
        ends = [end for each in slices["items"] for end in each["endpoints"] or []]
        return {end["addresses"][0]: end["targetRef"]["name"] for end in ends if end["conditions"]["ready"]}

    def stand_in_for_kube_proxy(self):
        """The cluster has none. Returns the port at which each connection goes to any ready pod."""
        test = self

        class Forward(socketserver.BaseRequestHandler):
            def handle(self):
                with (
                    suppress(OSError),
                    closing(socket.create_connection((random.choice([*test.ready_pods()]), 7227), 5)) as pod,
                ):
                    pod.settimeout(None)
                    threading.Thread(target=pour, args=(pod, self.request), daemon=True).start()
                    pour(self.request, pod)

        proxy = socketserver.ThreadingTCPServer((NODE, 0), Forward)
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        self.addCleanup(proxy.server_close)
        self.addCleanup(proxy.shutdown)
        return proxy.server_address[1]

    def connect(self):
        return HTTPSConnection(
            NODE, self.port, timeout=60, context=ssl.create_default_context(cafile=self.folder / "pacer.crt")
        )

    def install(self):
        self.postgres = Postgres(host=NODE)
        self.addCleanup(self.postgres.close)
        self.store, self.token = self.postgres.new_database(), secrets.token_hex(16)
        image = Path(os.environ["PACER"]).with_name("pacer-image.tar")
        self.call("ctr", "--namespace", "k8s.io", "images", "import", "--base-name", "localhost/pacer", image)
        self.kubectl("label", "namespace", self.namespace, "pod-security.kubernetes.io/enforce=restricted")
        keys = {"store": self.store, "token": TOKEN, "plugin-token": self.token}
        self.kubectl(
            "create",
            "secret",
            "generic",
            "pacer",
            *(f"--from-literal={key}={value}" for key, value in keys.items()),
        )
        self.over_tls()
        self.kubectl(
            "create",
            "secret",
            "tls",
            "pacer-tls",
            "--cert",
            self.folder / "pacer.crt",
            "--key",
            self.folder / "pacer.key",
        )
        values = (
            "image.repository=localhost/pacer",
            "image.pullPolicy=Never",
            "resources.requests.cpu=100m",
            "options.alert-on={late,failed}",
        )
        self.call(
            "helm",
            "install",
            "pacer",
            CHART,
            "--namespace",
            self.namespace,
            "--wait",
            "--timeout=3m",
            "--set",
            ",".join(values),
        )
        self.wait_for(lambda: len(self.ready_pods()) == 2, 60)
        # Spark's pods are not that restricted.
        self.kubectl("label", "namespace", self.namespace, "pod-security.kubernetes.io/enforce-")
        self.port = self.stand_in_for_kube_proxy()
        self.url = f"https://{NODE}:{self.port}"

    def holder(self):
        return self.postgres.sql(self.store, "SELECT substring(url FROM '//(.*):') FROM pacer.leases")

    def test_a_job_is_steered_through_it_while_its_server_is_replaced(self):
        self.install()
        self.assertEqual(self.kubectl("exec", "deployment/pacer", "--", "id", "-u"), "10001\n")
        shown = self.kubectl("get", "pods,deployments,configmaps", "--output=json")
        self.assertNotIn(ESCAPED_PASSWORD, shown + self.kubectl("logs", "deployment/pacer"))

        trust = {"spark.pacer.token": self.token, "spark.pacer.caCert": self.folder / "pacer.crt"}
        self.launch(*self.submit(self.settings("client") | self.naming_the_server("2m", 2) | trust))
        self.until(self.workers)
        first = self.holder()
        self.kubectl("delete", "pod", self.ready_pods()[first])
        self.until(lambda: self.holder() not in ("", first) and len(self.workers()) == 2)
        self.order("hurry", "finish")
        self.assertEqual(self.job.wait(300), 0, self.last_words())
        self.assert_no_map_ran_twice()
        self.assert_steered_through(2)
        self.assertIn("taken over", str(self.the_run()["notes"]))
        self.assertEqual(self.api("/jobs")["jobs"][0]["learned_from"], 1)

    def test_the_alert_rules_fire_once_for_two_servers(self):
        self.call("promtool", "test", "rules", HERE / "alerts_test.yaml")
        values = "image.repository=x,prometheusRule.enabled=true,tls.enabled=false"
        self.assertRegex(
            self.call("helm", "template", CHART, "--set", values), "(?s)--no-tls.*alert: PacerDown"
        )
