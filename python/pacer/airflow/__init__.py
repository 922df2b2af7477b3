"""Deadlines for Airflow 3: `pace` gives one to a whole DAG, and `PacerRunOperator` to one command."""

from .operator import PacerRunOperator
from .pacing import pace

__all__ = ["PacerRunOperator", "pace"]
