"""pacer's answers, with the fields of its JSON. A list of them is a table: give it to `pandas.DataFrame`."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, TypeVar

Document = dict[str, Any]
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Prediction:
    instance_type: str
    nodes: int
    executors: int | None
    input_mb: float | None
    time_s: float
    upper_s: float
    model: str
    seen: bool


@dataclass(frozen=True)
class Cluster:
    instance_type: str
    nodes: int
    jobs: list[str]
    spark_submit_flags: str | None


@dataclass(frozen=True)
class Step:
    """A job of a pipeline. Its times count from the pipeline's start."""

    job: str
    after: list[str]
    instance_type: str | None
    nodes: int
    start_s: float
    end_s: float
    deadline_s: float
    cost: float


@dataclass(frozen=True)
class Plan:
    time_s: float
    upper_s: float
    cost: float
    cost_unit: str
    clusters: list[Cluster]
    steps: list[Step]
    notes: list[str]


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    stage: str | None
    settings: dict[str, str]
    advised: bool
    saving: float


@dataclass(frozen=True)
class JobSaving:
    job: str
    runs: int
    cost: float
    saving: float
    executors_now: int
    executors: int
    time_now_s: float
    time_s: float
    upper_s: float
    settings: dict[str, str]
    findings: list[Finding]


@dataclass(frozen=True)
class Savings:
    unit: str
    cost: float
    saving: float
    jobs: list[JobSaving]
    skipped: dict[str, str]  # Why each of these jobs cannot be judged.


@dataclass(frozen=True)
class Run:
    run_id: str
    job: str
    target: str
    started_at: datetime
    state: str
    met_deadline: bool
    elapsed_s: float
    deadline_s: float
    cost: float
    cost_unit: str | None
    sums_other_runs: bool  # Leave those out of a total: a pipeline, or a cluster that its jobs share.


def read(kind: type[Answer], document: Document, **converted: object) -> Answer:
    """Fields that a newer pacer adds are passed over."""
    given = document | converted
    return kind(**{field.name: given.get(field.name) for field in fields(kind)})  # type: ignore[arg-type]


def plan_in(document: Document) -> Plan:
    plan = document["plan"]
    return read(
        Plan,
        plan,
        clusters=[read(Cluster, cluster) for cluster in plan["clusters"]],
        steps=[read(Step, step) for step in plan.get("steps", [])],
        notes=document.get("notes", []),
    )


def savings_in(document: Document) -> Savings:
    jobs = [
        read(JobSaving, job, findings=[read(Finding, finding) for finding in job["findings"]])
        for job in document["jobs"]
    ]
    return read(
        Savings, document, jobs=jobs, skipped={job["job"]: job["reason"] for job in document["skipped"]}
    )


def run_in(document: Document) -> Run:
    # Python reads a Z only from 3.11 on.
    started_at = datetime.fromisoformat(document["started_at"].replace("Z", "+00:00"))
    return read(Run, document, started_at=started_at)
