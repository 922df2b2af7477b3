"""Asks pacer what a job will take and cost, through its program or its server."""

from .answers import Cluster, Finding, JobSaving, Plan, Prediction, Run, Savings, Step
from .client import Client
from .errors import InputError, NoPlan, PacerError, ServiceError
from .program import Program
from .server import Server

__all__ = [
    "Client",
    "Cluster",
    "Finding",
    "InputError",
    "JobSaving",
    "NoPlan",
    "PacerError",
    "Plan",
    "Prediction",
    "Program",
    "Run",
    "Savings",
    "Server",
    "ServiceError",
    "Step",
]
