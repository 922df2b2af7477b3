from .answers import Plan


class PacerError(Exception):
    """`cause` says what is wrong, and `remedy`, which may be empty, what to do."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} (fix: {self.remedy})" if self.remedy else self.cause


class InputError(PacerError):
    """The question is at fault: an unknown job, a bad deadline, a wrong token."""


class ServiceError(PacerError):
    """pacer could not be started or reached, or it failed."""


class NoPlan(PacerError):
    """Nothing meets the deadline or the budget."""

    nearest: Plan
