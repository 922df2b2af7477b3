"""Two nightly DAGs that are due at 06:00. Neither skips a night on which that cannot be promised."""

from datetime import UTC, datetime

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import DAG
from pacer.airflow import PacerRunOperator, pace

START = datetime(2027, 1, 1, tzinfo=UTC)

# On the cluster that you have. If `pacer serve` is down, the tasks run as they are written.
with DAG("nightly", start_date=START, schedule="0 1 * * *", default_args={"retries": 2}) as nightly:
    extract = SparkSubmitOperator(task_id="extract", application="/srv/etl/extract.py")
    sessions = SparkSubmitOperator(task_id="sessions", application="/srv/etl/sessions.py")
    extract >> sessions

pace(nightly, deadline="06:00", max_executors=40)

# On a cluster that pacer rents. Give the worker a role: pacer finds that of an ECS or MWAA task, or of an EKS
# pod, and renews it. A session that is copied from an Airflow connection cannot be renewed, and once it has
# expired pacer can neither resize nor release.
with DAG("nightly_etl", start_date=START, schedule="0 1 * * *", default_args={"retries": 2}):
    PacerRunOperator(
        task_id="etl",
        cwd="/srv/etl",
        command=["spark-submit", "nightly.py", "{{ ds }}"],
        deadline="06:00",
        options={"on": "cloud"},
    )
