"""The DAGs that test_airflow.py runs."""

import os
from datetime import timedelta
from pathlib import Path

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from pacer.airflow import PacerRunOperator, pace

JOB = str(Path(__file__).resolve().parent.parent / "live/waiting_job.py")
RETRY_ONCE = {"retries": 1, "retry_delay": timedelta(seconds=1)}
FAILS_ONCE = "cd $TEST_FOLDER; test -e tried || { touch tried; exit 1; }"


def spark(task_id, tasks, **arguments):
    return SparkSubmitOperator(
        task_id=task_id,
        application=JOB,
        application_args=[str(tasks), "0.2", "0"],
        executor_cores=1,
        total_executor_cores=1,
        **arguments,
    )


with DAG("nightly") as nightly:
    flaky = BashOperator(task_id="check", bash_command=FAILS_ONCE, **RETRY_ONCE)
    spark("extract", 8) >> EmptyOperator(task_id="gate") >> flaky >> spark("publish", 8)
pace(nightly, "20m", min_executors=2, max_executors=3)

with DAG("short") as short:
    BashOperator(task_id="first", bash_command="true") >> spark("only", 4)
pace(short, timedelta(seconds=1))

with DAG("wrapped"):
    PacerRunOperator(
        task_id="etl",
        command=["spark-submit", JOB, "{{ 2 + 2 }}", "0.1", "0"],
        deadline="1s",
        options={"job": "etl", "max_nodes": 1},
        program=os.environ["PACER"],
    )

with DAG("stuck"):
    PacerRunOperator(
        task_id="sleeps",
        command=["sleep", "600"],
        deadline="1h",
        options={"attach": True},
        program=os.environ["PACER"],
        execution_timeout=timedelta(seconds=3),
    )
