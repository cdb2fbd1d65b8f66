"""How many days a log covers, however its times are spelled."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Final

from toolcat.errors import InputError
from toolcat.model import Json

_EPOCH: Final = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH: Final = date(1899, 12, 30).toordinal()
_MONTHS: Final = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK: Final = re.compile(r"(?:[T:]|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?: ?[+-]\d\d:?\d\d)?", re.I)
_ADVICE: Final = "write times as in 2026-03-02T09:30:00Z"


class Period:
    """Follows both readings of dates such as 03/04/2026, until a date of the log rules one out."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._days: dict[int, set[int]] = {0: set(), 1: set()}
        self._doubt = ("", 0)

    def add(self, time: Json, line: int) -> None:
        readings = _readings(time)
        if readings[0] != readings[1] and not self._doubt[1]:
            self._doubt = (time, line)
        for order in tuple(self._days):
            if day := readings[order]:
                self._days[order].add(day)
            else:
                del self._days[order]
        if not self._days:
            cause = "orders day and month unlike the earlier times" if any(readings) else "is not a time"
            raise InputError(self._path, f"`{str(time)[:60]}` {cause}; {_ADVICE}", (line, 1))

    def days(self) -> int | None:
        """From the first day to the last, both included."""
        lengths = {max(days) - min(days) + 1 for days in self._days.values() if days}
        if len(lengths) > 1:
            time, line = self._doubt
            raise InputError(self._path, f"`{time}` may have the day or the month first; {_ADVICE}", (line, 1))
        return next(iter(lengths), None)


def _readings(time: Json) -> tuple[int, int]:
    """The day's ordinal with the day first and with the month first; 0 where that reading is impossible."""
    if type(time) not in (str, int, float):
        return 0, 0
    text = str(time).strip()
    try:
        moment = datetime.fromisoformat(text if not text.isdigit() or len(text) == 8 else "")
        day = (moment.astimezone(UTC) if moment.tzinfo else moment).toordinal()
    except (ValueError, OverflowError):
        try:
            day = _numbered_day(float(text.replace(",", ".")))
        except ValueError:
            return _written_day(_CLOCK.sub(" ", text[:80]))
    return day, day


def _numbered_day(number: float) -> int:
    """A spreadsheet's serial day, or Unix time in any unit from seconds to nanoseconds."""
    if 30_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + int(number)
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 < number / per_second < 1e10:
            return _EPOCH + int(number / per_second // 86_400)
    return 0


@lru_cache(maxsize=1024)
def _written_day(text: str) -> tuple[int, int]:
    numbers = re.findall(r"[0-9]+", text)
    months = [_MONTHS.index(word[:3]) + 1 for word in re.findall("[a-z]+", text.lower()) if word[:3] in _MONTHS]
    if len(numbers) + len(months) != 3 or len(months) > 1:
        return 0, 0
    year_first = len(numbers[0]) == 4
    year, *rest = map(int, numbers if year_first else [numbers[-1], *numbers[:-1]])
    if months:
        day = _ordinal(year, months[0], rest[0])
    elif year_first:
        day = _ordinal(year, rest[0], rest[1])
    else:
        day = _ordinal(year, rest[1], rest[0])
        # Nobody who writes dates with dots puts the month first.
        if "." not in text:
            return day, _ordinal(year, rest[0], rest[1])
    return day, day


def _ordinal(year: int, month: int, day: int) -> int:
    with suppress(ValueError, OverflowError):
        return date(year + 2000 if year < 100 else year, month, day).toordinal()
    return 0
