import json
import secrets
import subprocess
import tempfile
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from airflow.sdk import BaseOperator

from ..answers import Document
from ..errors import NoPlan, ServiceError
from ..program import NO_PLAN, absence_of, error_in, flags
from .connection import DEFAULT_CONNECTION, site_of
from .deadline import DagDeadline, due_time, parsed
from .link import RunLink, show_link

LINES_KEPT = 20


class PacerRunOperator(BaseOperator):
    """Runs `pacer run` on the worker, and returns its JSON. Stopping the task releases its machines.

    `options` are those of `pacer run`, such as {"on": "cloud"} or {"attach": True}. It has --best-effort
    unless they say {"best_effort": False}, so that a night with no safe plan is late and not skipped.
    """

    template_fields = ("command", "options", "cwd")
    operator_extra_links = (RunLink(),)

    def __init__(
        self,
        *,
        deadline: DagDeadline,
        command: Sequence[str] = (),
        options: Mapping[str, object] | None = None,
        cwd: str | None = None,
        program: str = "pacer",
        conn_id: str = DEFAULT_CONNECTION,
        **arguments: Any,
    ) -> None:
        super().__init__(**arguments)
        if isinstance(command, str):
            raise ValueError('give the command as a list, like ["spark-submit", "job.py"]')
        parsed(deadline)
        self.deadline = deadline
        self.command = command
        self.options = options
        self.cwd = cwd
        self.program = program
        self.conn_id = conn_id
        self._process: subprocess.Popen[str] | None = None

    def execute(self, context: Any) -> Document:
        run_id = secrets.token_hex(6)
        due = due_time(parsed(self.deadline), context["dag_run"], context["dag"].timezone)
        own = {name.replace("-", "_"): value for name, value in (self.options or {}).items()}
        options = {"best_effort": True, "run": run_id, "deadline": due} | own
        command = ["--", *map(str, self.command)] if self.command else []
        self._link(context, run_id)

        status, printed, said = self._follow([self.program, "run", "--json", *flags(options), *command])
        if not printed:
            raise error_in(status, said)
        result: Document = json.loads(printed)
        if status == NO_PLAN and "obstacle" in result:
            raise NoPlan(f"no plan meets the goal, because of {result['obstacle']}")
        # A pipeline goes on under the id of its first try.
        if result.get("run_id", run_id) != run_id:
            self._link(context, result["run_id"])
        if status != 0:
            raise ServiceError(
                f"run {result['run_id']} ended with status {status}. {result.get('why') or ''}"
            )
        return result

    def _link(self, context: Any, run_id: str) -> None:
        try:
            show_link(context, site_of(self.conn_id).page_of(run_id))
        except Exception as error:
            self.log.info("There is no link to the run's page: %s", error)

    def _follow(self, words: list[str]) -> tuple[int, str, str]:
        """Its exit status, its stdout, and the end of its stderr, all of which goes to the task's log."""
        said: deque[str] = deque(maxlen=LINES_KEPT)
        with tempfile.TemporaryFile("w+", errors="replace") as printed:
            try:
                # In a session of its own, it can release its machines although the task is killed.
                self._process = process = subprocess.Popen(
                    words,
                    cwd=self.cwd,
                    stdin=subprocess.DEVNULL,
                    stdout=printed,
                    stderr=subprocess.PIPE,
                    text=True,
                    errors="replace",
                    start_new_session=True,
                )
            except OSError as error:
                raise absence_of(error.filename, error) from None
            with process:
                try:
                    for line in process.stderr or ():
                        self.log.info("%s", line.rstrip())
                        said.append(line)
                except BaseException:
                    self.on_kill()
                    raise
            printed.seek(0)
            return process.returncode, printed.read(), "".join(said)

    def on_kill(self) -> None:
        """Only once: a second signal tells pacer not to wait for its machines."""
        process, self._process = self._process, None
        if process is not None:
            process.terminate()
