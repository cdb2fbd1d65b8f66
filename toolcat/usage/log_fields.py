"""One logged call, and the names under which logs record its parts."""

import re
from functools import lru_cache
from typing import Final, NamedTuple

from toolcat.errors import InputError
from toolcat.model import Json


class Call(NamedTuple):
    tool: str
    conversation: str
    """Empty where the log names none."""
    server: str
    time: Json
    """As written."""
    line: int
    path: str = ""
    through: str = ""
    """The name of the `call_tool` through which the tool was run, if any."""
    is_built_in: bool = False
    """Whether the tool is the client's own, such as Claude Code's `Bash`."""


class CutShortError(InputError):
    """A file that ends in the middle of a record, as one does that is still being written."""


class NotALogError(InputError):
    """A file that does not open as any known log does."""


class Fields(NamedTuple):
    """The keys that hold each part of a call, likeliest first."""

    tool: tuple[str, ...]
    conversation: tuple[str, ...]
    server: tuple[str, ...]
    time: tuple[str, ...]


_TOOL_KEYS: Final = (
    "genaitoolname mcptoolname toolname tool toolcalled toolcallname functionname function paramsname name toolid"
)
_CONVERSATION_KEYS: Final = (
    "genaiconversationid conversationid conversation convid conv threadid thread chatid chat "
    "sessionid session mcpsessionid runid traceid trace"
)
_SERVER_KEYS: Final = "mcpservername mcpserver servername server serverlabel"
_TIME_KEYS: Final = (
    "timestamp datetime starttimeunixnano timeunixnano starttime startedat calledat createdat eventtime "
    "timestamputc timestampms timeutc date day ts time at created when"
)
_PUNCTUATION: Final = re.compile(r"[\W_]+")


def is_remark(line: str) -> bool:
    """Whether a line is a comment, or the fence of a pasted block. A header may open with a column called `#`."""
    return line.startswith(("# ", "//", "```"))


@lru_cache(maxsize=256)
def fields_among(keys: tuple[str, ...]) -> Fields:
    """Return the keys that hold each part of a call. `Tool Name`, `toolName` and `tool.name` count as the same."""
    written = {_PUNCTUATION.sub("", key).lower(): key for key in reversed(keys)}

    def present(spellings: str) -> tuple[str, ...]:
        return tuple(written[spelling] for spelling in spellings.split() if spelling in written)

    return Fields(present(_TOOL_KEYS), present(_CONVERSATION_KEYS), present(_SERVER_KEYS), present(_TIME_KEYS))
