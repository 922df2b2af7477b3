from typing import Any

from airflow.sdk import BaseOperatorLink


class RunLink(BaseOperatorLink):
    """The button on a task that opens its run's page."""

    name = "pacer"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return getattr(operator, "pacer_page", "")


def show_link(context: Any, page: str) -> None:
    """Airflow itself stores a link only once the task is over."""
    context["task"].pacer_page = page
    context["ti"].xcom_push(RunLink().xcom_key, page)
