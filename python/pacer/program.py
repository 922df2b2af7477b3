import json
import os
import subprocess

from .answers import Document, Plan
from .client import Client, Deadline, Options, feasible_plan_in, spelled
from .errors import InputError, PacerError, ServiceError

FilePath = str | os.PathLike[str]

BAD_INPUT = 2
NO_PLAN = 3
ERROR_MARK = "\nerror: "
REMEDY_MARK = "\n  fix: "


def flags(options: Options) -> list[str]:
    """Each value is joined to its name, so that none is taken for another option."""
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={spelled(value)}")
        for name, value in options.items()
        if value is not None and value is not False
    ]


def error_in(status: int, said: str) -> PacerError:
    _, mark, complaint = f"\n{said}".rpartition(ERROR_MARK)
    cause, _, remedy = complaint.partition(REMEDY_MARK)
    kind = InputError if status == BAD_INPUT else ServiceError
    return kind(cause.strip(), remedy.strip()) if mark else kind(f"pacer ended with status {status}")


def absence_of(path: FilePath, error: OSError) -> ServiceError:
    return ServiceError(f"{path}: {error.strerror}", "install pacer, and put it on PATH or give its path")


class Program(Client):
    """Runs `pacer` on this computer. `home` is its store's folder, if not the usual one."""

    def __init__(self, path: FilePath = "pacer", *, home: FilePath | None = None) -> None:
        self.path = path
        self.home = home

    def ask(self, command: str, options: Options) -> Document:
        environment = os.environ | ({} if self.home is None else {"PACER_HOME": os.fspath(self.home)})
        words = [self.path, command, "--json", *flags(options)]
        try:
            done = subprocess.run(words, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise absence_of(self.path, error) from None
        if done.returncode not in (0, NO_PLAN) or not done.stdout:
            raise error_in(done.returncode, done.stderr.decode(errors="replace"))
        document: Document = json.loads(done.stdout)
        return document

    def plan_workload(self, file: FilePath, deadline: Deadline | None = None, **options: object) -> Plan:
        """Of a pipeline or a batch. `options` are those of `pacer plan`, such as `max_nodes=32`."""
        return feasible_plan_in(self.ask("plan", {"workload": file, "deadline": deadline} | options))
