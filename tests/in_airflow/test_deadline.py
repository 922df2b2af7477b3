import unittest
from datetime import datetime
from types import SimpleNamespace

import pendulum
from pacer.airflow.deadline import due_time, parsed


def due(deadline, run_after, began=None, zone="UTC"):
    start, began = (datetime.fromisoformat(moment) for moment in (run_after, began or run_after))
    run = SimpleNamespace(run_after=start, start_date=began)
    return due_time(parsed(deadline), run, pendulum.timezone(zone)).strftime("%m-%d %H:%M")


class Deadlines(unittest.TestCase):
    def test_a_duration_counts_from_when_the_run_was_due(self):
        for spelling in ("1h30m", "90m", "5400", " 1H 30M", "1.5h"):
            self.assertEqual(due(spelling, "2027-01-05T01:00Z", "2027-01-05T02:00Z"), "01-05 02:30")

    def test_a_time_of_day_is_the_next_in_the_dags_zone(self):
        self.assertEqual(due("6:00", "2027-01-05T22:00Z", zone="Europe/Paris"), "01-06 05:00")
        self.assertEqual(due("06:00 Europe/Paris", "2027-03-27T22:00Z"), "03-28 04:00")

    def test_a_run_that_begins_after_its_deadline_gets_the_usual_time(self):
        self.assertEqual(due("06:00", "2027-01-05T01:00Z", "2027-02-01T12:00Z"), "02-01 17:00")

    def test_a_bad_one_is_refused_with_examples(self):
        for spelling in ("", "soon", "25:00", "06:00 Nowhere/City", "1.2.3h"):
            with self.assertRaisesRegex(ValueError, "write it like"):
                parsed(spelling)
