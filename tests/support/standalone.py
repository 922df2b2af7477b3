"""A real standalone Spark cluster on loopback, that pacer does not own."""

import os
import re
import subprocess
import time
from pathlib import Path

SPARK = Path(os.environ["SPARK_HOME"]).resolve()
SCALA, VERSION = re.findall(r"_(2\.\d+)-(\d+\.\d+)", next(SPARK.glob("jars/spark-core_*")).name)[0]


def spark_is_before(major: int, minor: int) -> bool:
    return tuple(map(int, VERSION.split("."))) < (major, minor)


def spark_environment() -> dict[str, str]:
    return {
        "SPARK_HOME": str(SPARK),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": SCALA,
        "JDK_JAVA_OPTIONS": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
    }


class Standalone:
    """One worker that claims `cores`. `settings` are the daemons' own; executors inherit `environment`."""

    def __init__(
        self,
        folder: Path,
        cores: int = 6,
        settings: dict[str, str] | None = None,
        environment: dict[str, str] | None = None,
    ) -> None:
        self.folder = folder
        self.environment = spark_environment() | (environment or {})
        self.daemons: list[subprocess.Popen[bytes]] = []
        settings = {"spark.master.rest.enabled": "false"} | (settings or {})
        self.options = " ".join(f"-D{key}={value}" for key, value in settings.items())
        try:
            said = self.launch("master.Master", "elected leader", "--port", 0)
            self.url: str = re.findall(r"spark://127\.0\.0\.1:\d+", said)[0]
            room = ("--cores", cores, "--memory", "64g", "--work-dir", folder / "work")
            self.launch("worker.Worker", "Successfully registered", *room, self.url)
        except BaseException:
            self.close()
            raise

    def launch(self, name: str, sign_of_life: str, *words: object) -> str:
        log = self.folder / f"{name}.log"
        command = [SPARK / "bin/spark-class", f"org.apache.spark.deploy.{name}", "--host", "127.0.0.1"]
        environment = os.environ | self.environment | {"SPARK_DAEMON_JAVA_OPTS": self.options}
        environment["SPARK_LOCAL_DIRS"] = str(self.folder)
        with log.open("w") as out:
            line = [*map(str, [*command, "--webui-port", 0, *words])]
            self.daemons.append(subprocess.Popen(line, stdout=out, stderr=out, env=environment))
        until = time.monotonic() + 180
        while sign_of_life not in log.read_text():
            assert self.daemons[-1].poll() is None and time.monotonic() < until, log.read_text()
            time.sleep(0.05)
        return log.read_text()

    def launched(self, app: str) -> int:
        """How many executors the master has ever started for that application."""
        return (self.folder / "master.Master.log").read_text().count(f"Launching executor {app}/")

    def close(self) -> None:
        for daemon in reversed(self.daemons):
            daemon.terminate()
            daemon.wait()
