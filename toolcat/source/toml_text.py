"""TOML text to values, with errors in toolcat's form."""

import re
import tomllib

from toolcat.errors import InputError
from toolcat.model import Json
from toolcat.source.decoding import position_at


def parse_toml(text: str, path: str) -> dict[str, Json]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        numbers = re.fullmatch(r"line (\d+), column (\d+)\)", place)
        position = (int(numbers[1]), int(numbers[2])) if numbers else position_at(text, len(text))
        raise InputError(path, f"invalid TOML: {cause[:1].lower()}{cause[1:]}", position) from None
    except (RecursionError, ValueError):
        raise InputError(path, "invalid TOML: a value is nested too deeply or is too large") from None
