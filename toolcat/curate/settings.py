"""What a `[curate]` table asks for, with the place where each part of it is written."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from toolcat.errors import InputError
from toolcat.model import Json, Keys, Location


class Setting(NamedTuple):
    """One string of the configuration, and its place."""

    text: str
    location: Location

    def error(self, cause: str) -> InputError:
        region = self.location.region
        return InputError(self.location.path, cause, region.start if region else None)


class ToolEdits(NamedTuple):
    """One entry under `[curate.tools]`."""

    tool: Setting
    """The tool's id before curation."""
    name: Setting | None = None
    summary: Setting | None = None
    description: Setting | None = None
    keywords: tuple[str, ...] = ()
    hide: tuple[Setting, ...] = ()

    def then(self, later: "ToolEdits") -> "ToolEdits":
        """Return both entries as one. Lists add up, and a later text replaces an earlier one."""
        return ToolEdits(
            later.tool,
            later.name or self.name,
            later.summary or (None if later.description else self.summary),
            later.description or self.description,
            tuple(dict.fromkeys((*self.keywords, *later.keywords))),
            (*self.hide, *later.hide),
        )


class Curation(NamedTuple):
    keep: tuple[Setting, ...] = ()
    drop: tuple[Setting, ...] = ()
    edits: tuple[ToolEdits, ...] = ()
    keep_nothing: Setting | None = None
    """Set for `keep = []`, which differs from having no `keep`."""

    def then(self, later: "Curation") -> "Curation":
        """Return two tables added up, such as the one at the top and a catalog's."""
        return Curation(
            self.keep + later.keep,
            self.drop + later.drop,
            self.edits + later.edits,
            later.keep_nothing or self.keep_nothing,
        )


def read_curation(table: Mapping[str, Json], locate: Callable[[Keys], Location]) -> Curation:
    """Return a validated table as a `Curation`. `locate` takes keys within the table."""

    def listed(holder: Mapping[str, Json], *keys: str) -> tuple[Setting, ...]:
        return tuple(Setting(text, locate((*keys, number))) for number, text in enumerate(holder.get(keys[-1], ())))

    def single(holder: Mapping[str, Json], *keys: str) -> Setting | None:
        return Setting(holder[keys[-1]], locate(keys)) if keys[-1] in holder else None

    edits = (
        ToolEdits(
            Setting(tool_id, locate(("tools", tool_id))),
            single(entry, "tools", tool_id, "name"),
            single(entry, "tools", tool_id, "summary"),
            single(entry, "tools", tool_id, "description"),
            tuple(entry.get("keywords", ())),
            listed(entry, "tools", tool_id, "hide"),
        )
        for tool_id, entry in table.get("tools", {}).items()
    )
    keep_nothing = Setting("", locate(("keep",))) if table.get("keep") == [] else None
    return Curation(listed(table, "keep"), listed(table, "drop"), tuple(edits), keep_nothing)
