"""One logged call, and the names under which logs record its parts."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Final, NamedTuple

from toolcat.model import Json


class Call(NamedTuple):
    tool: str
    conversation: str
    """Empty where the log names none."""
    server: str
    time: Json
    """As written."""
    line: int


class Fields(NamedTuple):
    """The keys that hold each part of a call, likeliest first."""

    tool: tuple[str, ...]
    conversation: tuple[str, ...]
    server: tuple[str, ...]
    time: tuple[str, ...]


_SPELLINGS: Final = (
    "genaitoolname mcptoolname toolname tool toolcalled toolcallname functionname function paramsname name toolid",
    "genaiconversationid conversationid conversation convid conv threadid thread chatid chat "
    "sessionid session mcpsessionid runid traceid trace",
    "mcpservername mcpserver servername server serverlabel",
    "timestamp datetime starttimeunixnano timeunixnano starttime startedat calledat createdat eventtime "
    "timestamputc timestampms timeutc date day ts time at created when",
)
_PUNCTUATION: Final = re.compile(r"[\W_]+")


def is_remark(line: str) -> bool:
    """A comment, or the fence of a pasted block. A header may open with a column called `#`."""
    return line.startswith(("# ", "//", "```"))


@lru_cache(maxsize=256)
def fields_among(keys: tuple[str, ...]) -> Fields:
    """Case and punctuation are ignored, so `Tool Name`, `toolName` and `tool.name` are one."""
    written = {_PUNCTUATION.sub("", key).lower(): key for key in reversed(keys)}

    def present(spellings: Iterable[str]) -> tuple[str, ...]:
        return tuple(written[spelling] for spelling in spellings if spelling in written)

    return Fields(*(present(spellings.split()) for spellings in _SPELLINGS))
