"""When a cron expression is next due, by the rules of Debian's cron.

A fixed time that a change of daylight time skips is due just after the gap, and one that the
change repeats is due only the first time.
"""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from bicmine.errors import InputError

_FORM = "give minute, hour, day of month, month and day of week, such as `30 2 * * MON-FRI`"

time_zones = cache(available_timezones)


def next_time(cron: str, time_zone: str, after: datetime) -> datetime:
    if time_zone not in time_zones():
        raise InputError(f"time_zone: {time_zone!r} is not a zone such as UTC or Europe/Berlin")
    if len(cron.split()) != 5:
        raise InputError(f"cron: {cron!r} does not have five fields: {_FORM}")
    try:
        times = CronSim(cron, after.astimezone(ZoneInfo(time_zone)))
    except CronSimError as error:
        raise InputError(f"cron: {str(error).lower()} in {cron!r}: {_FORM}") from error
    # In the second pass of a repeated hour, cronsim still offers the times of the first.
    for time in times:
        if time.astimezone(UTC) > after:
            return time.astimezone(UTC)
    raise InputError(f"cron: {cron!r} is never due")
