"""Functions with every kind of parameter, which each of the servers registers."""

# ruff: noqa: B008, UP007, UP042, UP045
import datetime
import enum
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, Optional, Union
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, PositiveInt, conint
from typing_extensions import TypedDict

MOST = 5 * 10
Isbn = Annotated[str, Field(description="The book's ISBN.", pattern=r"^\d{13}$", min_length=13)]


class Format(str, enum.Enum):
    """How a book is bound."""

    HARD = "hardback"
    SOFT = "paperback"


class Floor(enum.IntEnum):
    GROUND = 0
    FIRST = enum.auto()


class Person(BaseModel):
    """Someone who
    borrows books."""

    model_config = ConfigDict(extra="forbid")
    full_name: str = Field(..., description="As on the card.", alias="fullName")
    tags: list[str] = Field(default_factory=list, max_length=3)
    _secret: str = ""


class Member(Person):
    likes: Optional[Format] = None
    sponsor: "Person | None" = Field(None, description="Who vouches for them.")


@dataclass
class Shelf:
    """A place for books."""

    row: int
    floor: Floor = Floor.GROUND
    labels: list[str] = field(default_factory=list)


class Period(TypedDict):
    start: datetime.date
    end: NotRequired[Annotated[datetime.datetime, Field(description="Exclusive.")]]


def scalars(text: str, count: int = MOST, ratio: float = -0.5, exact: bool = False, extra: Any = None, odd: str = None):  # noqa: RUF013
    """Take one of each simple type."""


def untyped(first, second=3):
    pass


def containers(
    names: list[str],
    pair: tuple[int, str],
    many: tuple[int, ...],
    unique: set[str],
    counts: dict[str, int],
    anything: dict,
    bare: list,
    nested: list[dict[str, Any]] | None = None,
    options: dict[str, int] = {"z": 1, "a": 2},  # noqa: B006
):
    """Take containers."""


def choices(
    one: Literal["only"],
    order: Literal["asc", "desc"] = "asc",
    mixed: Literal[1, "two"] | None = None,
    either: Union[None, int, str] = 1,  # noqa: RUF036
    binding: Format = Format.SOFT,
    floors: list[Floor] | None = None,
):
    """Take choices."""


def constrained(
    isbn: Isbn,
    other: Isbn | None,
    note: Annotated[str, "A bare note."],
    needed: str = Field(description="No default."),
    limit: Optional[int] = Field(default=None, ge=1, le=MOST, description=f"At most {MOST}.", examples=[5]),
    later: list[str] = Field(default_factory=list, min_length=1),
    small: conint(gt=0, lt=9) = 1,
    positive: PositiveInt = 2,
):
    """Take constraints."""


def formats(when: datetime.datetime, key: UUID, path: Path, link: HttpUrl, data: bytes):
    """Take formatted strings."""


def models(member: Member, shelf: Shelf, period: Annotated[Period, Field(description="When.")], others: list[Person]):
    """Take models."""


def google(title: str, year: Annotated[int, Field(description="From the signature.")] = 2000) -> str:
    """Find books by title.

    Matching ignores case.

    Scope:
        Only this branch.

    Args:
        title (str): Words of the title,
            in any order.
        year: From the docstring.

    Returns:
        The books.
    """


def numpy(title: str):
    """Count books.

    Parameters
    ----------
    title : str
        Words of the title.
    """


def sphinx(title: str):
    """Reserve a book.

    :param title: The whole title.
    """


def returns_only():
    """List the branches.

    Returns:
        Their names.
    """


ALL = [scalars, untyped, containers, choices, constrained, formats, models, google, numpy, sphinx, returns_only]
