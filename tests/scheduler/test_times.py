from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protoagent.basics.errors import BadInput
from protoagent.scheduler.times import fire_after, zone_name
from protoagent_plugins.portfolio.reports.watch import every


def fires(when, start, count, zone="UTC"):
    created = moment = datetime.fromisoformat(start).replace(tzinfo=UTC)
    found = []
    while len(found) < count and (moment := fire_after(when, zone, created, moment)):
        found.append(moment)
    return found


@pytest.mark.parametrize(
    ("when", "days"),
    [
        ("0 9 * * 1-5", [1, 2, 3, 4, 7, 8]),
        ("0 9 * * MON-Fri", [1, 2, 3, 4, 7, 8]),
        ("0 9 * * 7", [6, 13, 20]),
        ("0 9 * * 0", [6, 13, 20]),
        ("0 9 * * fri-sun", [4, 5, 6, 11]),
        ("0 9 13 * fri", [4, 11, 13, 18, 25]),
        ("0 9 */2 * fri", [11, 25]),
        ("  0\t9 * * */3\r\n", [2, 5, 6, 9]),
        ("0 9 30 2 fri", [1, 8]),
        ("@Weekly", [6, 13]),
    ],
)
def test_crontab_means_what_cron_means(when, days):
    assert [it.day for it in fires(when, "2030-01-01", len(days))] == days  # A Tuesday.


@given(
    st.sets(st.integers(1, 31), max_size=3),
    st.sets(st.integers(0, 7), max_size=3),
    st.datetimes(datetime.fromisoformat("2026-01-01"), datetime.fromisoformat("2036-01-01")),
)
def test_the_next_day_is_the_one_that_counting_days_finds(days, weekdays, start):
    def matches(day):
        on_weekday = day.isoweekday() % 7 in {it % 7 for it in weekdays}
        return day.day in days or on_weekday or not (days or weekdays)

    line = f"30 6 {','.join(map(str, days)) or '*'} * {','.join(map(str, weekdays)) or '*'}"
    start = start.replace(tzinfo=UTC)
    mornings = (start.replace(hour=6, minute=30, second=0, microsecond=0) + timedelta(days=n) for n in range(99))
    assert fire_after(line, "UTC", start, start) == next(it for it in mornings if it > start and matches(it))


@pytest.mark.parametrize(
    ("when", "start", "expected"),
    [
        ("0 9 * * *", "2030-03-09", ["09 14:00", "10 13:00"]),
        ("30 2 * * *", "2030-03-09", ["09 07:30", "10 07:30", "11 06:30"]),
        ("30 1 * * *", "2030-11-03", ["03 05:30", "04 06:30"]),
        ("*/30 * * * *", "2030-11-03T05:00", ["03 05:30", "03 06:00", "03 06:30", "03 07:00"]),
        ("*/30 * * * *", "2030-03-10T06:00", ["10 06:30", "10 07:00", "10 07:30"]),
    ],
)
def test_a_change_of_clocks_neither_drops_nor_doubles_a_fire(when, start, expected):
    assert [f"{it:%d %H:%M}" for it in fires(when, start, len(expected), "America/New_York")] == expected


@pytest.mark.parametrize(
    "when", ["2030-06-01T09:00", "2030-06-01 09:00:00", "2030-06-01t07:00z", "2030-06-01T08:00+01"]
)
def test_a_time_fires_once_in_its_own_zone_or_the_jobs(when):
    assert fires(when, "2030-01-01", 2, zone_name("europe/berlin")) == [datetime(2030, 6, 1, 7, tzinfo=UTC)]


@pytest.mark.parametrize("when", ["every 90m", "Every 90 Minutes", "every 5400s"])
def test_an_interval_keeps_its_phase_however_many_fires_are_missed(when):
    created = datetime(2030, 1, 1, 0, 7, tzinfo=UTC)
    assert fire_after(when, "UTC", created, created + timedelta(hours=10)) == created + timedelta(hours=10.5)


@pytest.mark.parametrize("minutes", [1, 7, 15, 45, 60, 90, 120, 300, 1440, 2880])
def test_a_watch_interval_is_that_interval(minutes):
    times = fires(every(minutes), "2030-01-01", 70)
    assert {times[n + 1] - times[n] for n in range(69)} == {timedelta(minutes=minutes)}


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("tomorrow", "five crontab fields"),
        ("0 0 9 * * *", "five crontab fields"),
        ("60 * * * *", "minute should be .* from 0 to 59"),
        ("*/90 * * * *", "every 90m"),
        ("*/0 * * * *", "its minute"),
        ("0 9 * * 5-1", "lowest first"),
        ("0 9 * * 1,", "day-of-week"),
        ("0 0 30 2 *", "values that occur"),
        ("every 0s", "one second"),
        ("every 1.5h", "whole number"),
        ("every 999999999d", "ten years"),
        ("2030-02-30", "real date"),
        ("9999-12-31T23:59-05:00", "out of range"),
    ],
)
def test_a_bad_schedule_names_its_fault(when, cause):
    with pytest.raises(BadInput, match=cause):
        fires(when, "2030-01-01", 1)
