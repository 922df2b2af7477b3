"""A DAG as a pipeline's graph."""

from collections import defaultdict
from typing import Any

from airflow.sdk import BaseOperator

from ..errors import InputError

# It is one argument of spark-submit, and a part of each report.
LONGEST_GRAPH = 48_000


def job_name(task: Any) -> str:
    return f"{task.dag_id}.{task.task_id}"


def is_step(task: Any) -> bool:
    """An empty operator never runs, and a mapped one runs an unknown number of times."""
    return isinstance(task, BaseOperator) and not task.inherits_from_empty_operator


def steps_before(task: Any) -> list[str]:
    """The nearest, also those behind tasks that are no steps."""
    seen: dict[str, Any] = {}
    waiting = list(task.upstream_list)
    while waiting:
        earlier = waiting.pop()
        if earlier.task_id not in seen and not is_step(earlier):
            waiting += earlier.upstream_list
        seen[earlier.task_id] = earlier
    return sorted(job_name(earlier) for earlier in seen.values() if is_step(earlier))


def graph_of(dag: Any) -> str:
    """As spark.pacer.graph spells it. Airflow's ids hold none of its separators."""
    followers = defaultdict(list)
    for task in filter(is_step, dag.tasks):
        followers[",".join(steps_before(task))].append(job_name(task))
    graph = ";".join(f"{before}>{','.join(jobs)}".lstrip(">") for before, jobs in followers.items())
    if len(graph.encode()) > LONGEST_GRAPH:
        raise InputError(f"the graph of {dag.dag_id} takes over {LONGEST_GRAPH} bytes", "divide the DAG")
    return graph
