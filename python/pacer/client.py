"""The questions, which are the same for the program and the server."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta, timezone

from .answers import Document, Plan, Prediction, Run, Savings, plan_in, read, run_in, savings_in
from .errors import NoPlan

Deadline = str | float | timedelta | datetime
Options = Mapping[str, object]


def spelled(value: object) -> str:
    """As pacer reads it. A time with no zone is this computer's."""
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.3f}s"
    if isinstance(value, datetime):
        return value.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(spelled, value))
    return str(value)


def feasible_plan_in(document: Document) -> Plan:
    plan = plan_in(document)
    if document["feasible"]:
        return plan
    error = NoPlan(f"no plan meets the goal, because of {document['obstacle']}")
    error.nearest = plan
    raise error


class Client(ABC):
    """What a question leaves out is as in the job's latest run."""

    @abstractmethod
    def ask(self, command: str, options: Options) -> Document:
        """The whole JSON of a command. An option that is None is left out."""

    def predict(
        self,
        job: str,
        nodes: int | Iterable[int] | None = None,
        *,
        instance_type: str | None = None,
        input: str | None = None,
        confidence: float | None = None,
    ) -> list[Prediction]:
        options = {
            "job": job,
            "nodes": nodes,
            "type": instance_type,
            "input": input,
            "confidence": confidence,
        }
        return [read(Prediction, row) for row in self.ask("predict", options)["predictions"]]

    def plan(
        self,
        job: str,
        deadline: Deadline | None = None,
        *,
        budget: float | None = None,
        input: str | None = None,
        max_nodes: int | None = None,
        types: Iterable[str] | None = None,
        confidence: float | None = None,
    ) -> Plan:
        """Raises NoPlan, which holds the nearest."""
        goal = {"deadline": deadline, "budget": budget, "confidence": confidence}
        options = {"job": job, "input": input, "max_nodes": max_nodes, "types": types}
        return feasible_plan_in(self.ask("plan", {**goal, **options}))

    def savings(
        self,
        *,
        slower: float | None = None,
        confidence: float | None = None,
        core_price: float | None = None,
        gib_price: float | None = None,
        currency: str | None = None,
    ) -> Savings:
        """`slower` is a share: 0.1 lets a job take 10% longer."""
        options = {"slower": slower, "confidence": confidence}
        prices = {"core-price": core_price, "gib-price": gib_price, "currency": currency}
        return savings_in(self.ask("savings", {**options, **prices}))

    def runs(self, limit: int | None = None) -> list[Run]:
        """The latest first."""
        return [run_in(row) for row in self.ask("runs", {"limit": limit})["runs"]]
