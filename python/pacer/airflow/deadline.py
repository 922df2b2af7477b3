"""A deadline that every task and retry of one DAG run works out alike."""

import re
from datetime import datetime, time, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

DagDeadline = str | timedelta | time

DURATION = re.compile(r"(?:([\d.]+) *h)? *(?:([\d.]+) *m)? *(?:([\d.]+) *s?)?", re.IGNORECASE)
TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?: +(\S+))?")


def parsed(deadline: DagDeadline) -> timedelta | time:
    if not isinstance(deadline, str):
        return deadline
    try:
        if clock := TIME_OF_DAY.fullmatch(deadline.strip()):
            hour, minute, second, zone = clock.groups("")
            return time(int(hour), int(minute), int(second or 0), tzinfo=ZoneInfo(zone) if zone else None)
        if (duration := DURATION.fullmatch(deadline.strip())) and any(duration.groups()):
            hours, minutes, seconds = map(float, duration.groups("0"))
            return timedelta(hours=hours, minutes=minutes, seconds=seconds)
    except (ValueError, KeyError):
        pass
    raise ValueError(f"{deadline!r} is no deadline; write it like 5h, 1h30m, 06:00 or '06:00 Europe/Paris'")


def first_after(start: datetime, clock: time, zone: tzinfo) -> datetime:
    zone = clock.tzinfo or zone
    today = start.astimezone(zone).date()
    moments = (datetime.combine(today + timedelta(days), clock, zone) for days in range(2))
    return next(moment.astimezone(timezone.utc) for moment in moments if moment > start)


def due_time(deadline: timedelta | time, dag_run: Any, zone: tzinfo) -> datetime:
    """It counts from when the run was due to start, so a wait in the queue uses it up too."""
    start: datetime = dag_run.run_after
    due = start + deadline if isinstance(deadline, timedelta) else first_after(start, deadline, zone)
    # A backfill or a run that was cleared would rush at any cost to a deadline that is long past.
    began: datetime = dag_run.start_date or start
    return began + (due - start) if began >= due else due
