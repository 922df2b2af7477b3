"""A driver behind a load balancer."""

import random
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection

from support.driver import FIRST_CALL_PATIENCE_S, Driver, Json


@dataclass
class BalancedDriver(Driver):
    """Each call goes to any of the servers that are in service."""

    ports: Callable[[], list[int]] = list

    def __post_init__(self) -> None:
        super().__post_init__()
        self._dice = random.Random(self.job.name)

    def post(self, body: bytes) -> tuple[int, Json]:
        self._connection = HTTPConnection(
            "127.0.0.1", self._dice.choice(self.ports()), timeout=FIRST_CALL_PATIENCE_S
        )
        with closing(self._connection):
            return super().post(body)

    def terms(self) -> list[int]:
        """Of the leases under which it was answered, in order."""
        return [answer["term"] for answer in self.answers if "term" in answer]
