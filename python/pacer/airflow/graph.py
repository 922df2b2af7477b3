"""A DAG as a pipeline's graph."""

from typing import Any

from airflow.sdk import BaseOperator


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
    steps = filter(is_step, dag.tasks)
    return ";".join(f"{','.join(steps_before(task))}>{job_name(task)}".lstrip(">") for task in steps)
