"""One deadline for a DAG. Its tasks stay as they are, and tell `pacer serve` when they run."""

import hashlib
import logging
import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import time, timedelta
from typing import Any

from ..client import spelled
from .connection import DEFAULT_CONNECTION, Site, site_of
from .deadline import DagDeadline, due_time, parsed
from .graph import graph_of, is_step, job_name
from .link import RunLink, show_link

log = logging.getLogger(__name__)

RUN_ID_DIGITS = 12


def pace(
    dag: Any,
    deadline: DagDeadline,
    *,
    min_executors: int | None = None,
    max_executors: int | None = None,
    watch: bool = False,
    conn_id: str = DEFAULT_CONNECTION,
) -> None:
    """Steers the DAG's SparkSubmitOperators so that the DAG ends in time. Call it after the last task."""
    if not dag.tasks:
        raise ValueError(f"{dag.dag_id} has no task yet; call pace() after its tasks")
    wishes = {
        "minExecutors": min_executors,
        "maxExecutors": max_executors,
        "mode": "watch" if watch else None,
    }
    settings = {f"spark.pacer.{name}": str(value) for name, value in wishes.items() if value is not None}
    pacing = Pacing(parsed(deadline), settings, conn_id)
    for task in filter(is_step, dag.tasks):
        if not any(isinstance(link, RunLink) for link in task.operator_extra_links):
            task.operator_extra_links = (*task.operator_extra_links, RunLink())
        if submits_spark(task):
            steering = Steering(pacing)
            add_callbacks(task, steering.begin, steering.end, steering.fail)
        else:
            add_callbacks(task, pacing.tell_of_start, pacing.tell_of_success, pacing.tell_of_failure)


def submits_spark(task: Any) -> bool:
    """By name, since Spark's provider need not be installed."""
    return any(kind.__name__ == "SparkSubmitOperator" for kind in type(task).__mro__)


Callback = Callable[[Any], None]


def harmless(callback: Callback) -> Callback:
    def call(context: Any) -> None:
        try:
            callback(context)
        except Exception as error:
            log.warning("pacer: the task goes on without pacer: %s", error)

    return call


def add_callbacks(task: Any, at_start: Callback, at_success: Callback, at_failure: Callback) -> None:
    events = {
        "execute": at_start,
        "success": at_success,
        "skipped": at_success,
        "retry": at_failure,
        "failure": at_failure,
    }
    for event, callback in events.items():
        name = f"on_{event}_callback"
        setattr(task, name, [*getattr(task, name), harmless(callback)])


@dataclass(frozen=True)
class Pacing:
    deadline: timedelta | time
    settings: Mapping[str, str]
    conn_id: str

    def place_of(self, context: Any) -> dict[str, str]:
        dag = context["dag"]
        return {
            "pipeline": dag.dag_id,
            "run": context["run_id"],
            "graph": graph_of(dag),
            "job": job_name(context["task"]),
            "deadline": spelled(due_time(self.deadline, context["dag_run"], dag.timezone)),
        }

    def link(self, context: Any, site: Site) -> None:
        """The server makes the run's id in the same way."""
        name = f"{context['dag'].dag_id}\n{context['run_id']}"
        run_id = hashlib.blake2b(name.encode(), digest_size=32).hexdigest()[:RUN_ID_DIGITS]
        if not getattr(context["task"], "pacer_page", ""):
            show_link(context, site.page_of(run_id))

    def tell(self, context: Any, state: str) -> Site:
        site = site_of(self.conn_id)
        site.server().call("/steps", self.place_of(context) | {"state": state})
        return site

    def tell_of_start(self, context: Any) -> None:
        self.link(context, self.tell(context, "running"))

    def tell_of_success(self, context: Any) -> None:
        self.tell(context, "succeeded")

    def tell_of_failure(self, context: Any) -> None:
        self.tell(context, "failed")


class Steering:
    """Brings the plugin into one task's spark-submit as `pacer run --attach` does, through the environment.

    That keeps the token off the command line, and leaves the job's own jars and plugins in force.
    """

    def __init__(self, pacing: Pacing) -> None:
        self.pacing = pacing
        self.replaced: dict[str, str | None] = {}

    def begin(self, context: Any) -> None:
        task = context["task"]
        site = site_of(self.pacing.conn_id)
        agent = shlex.quote(f"-javaagent:{site.jar()}")
        own_variables = task.env_vars or {}
        options = own_variables.get("SPARK_SUBMIT_OPTS", os.environ.get("SPARK_SUBMIT_OPTS", ""))
        variables = {
            "SPARK_SUBMIT_OPTS": f"{options} {agent}".strip(),
            "PACER_RUN_URL": site.url,
            "PACER_RUN_TOKEN": site.token,
        }
        if site.ca_file:
            with open(site.ca_file) as certificates:
                variables["PACER_RUN_CA"] = certificates.read()
        place = self.pacing.place_of(context)
        place["pipelineRun"] = place.pop("run")
        placed = {f"spark.pacer.{name}": value for name, value in place.items()}

        # Nothing is changed until all is ready.
        task.conf = {**self.pacing.settings, **(task.conf or {}), **placed}
        if "SPARK_SUBMIT_OPTS" in own_variables:
            task.env_vars = own_variables | {"SPARK_SUBMIT_OPTS": variables["SPARK_SUBMIT_OPTS"]}
        self.replaced = {name: os.environ.get(name) for name in variables}
        os.environ.update(variables)
        self.pacing.link(context, site)

    def fail(self, context: Any) -> None:
        """The driver may have reported a success, or never have started."""
        self.end(context)
        self.pacing.tell_of_failure(context)

    def end(self, context: Any) -> None:
        """`airflow dags test` runs all tasks in one process."""
        while self.replaced:
            name, value = self.replaced.popitem()
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
