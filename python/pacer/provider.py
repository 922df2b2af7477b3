"""What Airflow reads at its start. It imports nothing of Airflow's, which is not loaded yet."""


def info() -> dict[str, object]:
    return {
        "package-name": "pacer-client",
        "name": "pacer",
        "description": "One deadline for a DAG's Spark jobs, at the least cost",
        "extra-links": ["pacer.airflow.link.RunLink"],
    }
