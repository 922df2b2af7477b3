"""The Airflow connection that says where `pacer serve` is."""

from dataclasses import dataclass, field
from pathlib import Path

from airflow.sdk import Connection

from ..errors import InputError
from ..server import Server

DEFAULT_CONNECTION = "pacer_default"
INSTALLED_JARS = (Path("/usr/share/pacer/pacer-spark.jar"), Path("/usr/local/share/pacer/pacer-spark.jar"))
PATIENCE_S = 10


@dataclass(frozen=True)
class Site:
    url: str
    token: str = field(repr=False)
    named_jar: str | None
    ca_file: str | None

    def server(self) -> Server:
        return Server(self.url, self.token, ca_file=self.ca_file, timeout_s=PATIENCE_S)

    def jar(self) -> Path:
        """A JVM dies of an agent that is not there."""
        for path in [Path(self.named_jar)] if self.named_jar else INSTALLED_JARS:
            if path.is_file():
                return path.resolve()
        raise InputError(
            "pacer-spark.jar is not on this worker", 'name it as "jar" in the connection\'s extra'
        )

    def page_of(self, run_id: str) -> str:
        return f"{self.url}/#/runs/{run_id}"


def site_of(conn_id: str) -> Site:
    connection = Connection.get(conn_id)
    url = (connection.host or "").rstrip("/")
    if "://" not in url:
        url = f"{connection.schema or connection.conn_type}://{url}"
    if connection.port:
        url += f":{connection.port}"
    extra = connection.extra_dejson
    return Site(url, (connection.password or "").strip(), extra.get("jar"), extra.get("ca_file"))
