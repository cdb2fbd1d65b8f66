"""JSON text as the values of a program, as `JSON.parse` and the import of a JSON file give them."""

import json
import re
from typing import NoReturn

from toolcat.readers.typescript.operators import number
from toolcat.readers.typescript.values import Arr, Obj, Value

_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")


def parse_json(text: str) -> Value:
    """Return the value of a JSON text. Raises `ValueError` if it is not JSON, or is nested too deeply."""
    try:
        return _value_of(json.loads(text, parse_int=_number, parse_float=_number, parse_constant=_refuse))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _number(written: str) -> Value:
    return number(float(written))


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _value_of(data: Value) -> Value:
    if isinstance(data, dict):
        return Obj({_value_of(key): _value_of(member) for key, member in data.items()})
    if isinstance(data, list):
        return Arr([_value_of(item) for item in data])
    return _LONE_SURROGATE.sub("\ufffd", data) if isinstance(data, str) else data
