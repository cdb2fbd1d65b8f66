"""Edits of JSON and YAML that set a string or remove members, and leave the rest of the text as it is."""

from collections.abc import Collection, Iterator

from toolcat.documents.outlines import Outline, Written
from toolcat.documents.respelling import respell_json, respell_yaml, spell_yaml, style_of
from toolcat.lazy import lazy_pattern
from toolcat.model import Edit, SourceText

_COMMA = lazy_pattern(r"(?:\s|(?://|#)[^\r\n]*+|/\*(?s:.*?)\*/)*+,")
_SPACES = lazy_pattern(r"[ \t]*")
_REST_OF_LINE = lazy_pattern(r"[ \t]*+(?:(?://|#)[^\r\n]*+|/\*[^\r\n]*?\*/[ \t]*)?(?=[\r\n]|\Z)")


class DocumentText:
    """A file's text, and the edits that change its values."""

    def __init__(self, path: str, text: str, source: SourceText) -> None:
        self._path = path
        self._text = text
        self._is_json = source.syntax == "json"
        self._style = style_of(text)
        self.outline = Outline(source)

    def replacing(self, written: Written, new: str) -> list[Edit]:
        """Return the edits that give a string a new value."""
        literal = self._text[written.start : written.end]
        if self._is_json:
            spelled = respell_json(literal, new, self._style)
        else:
            spelled = respell_yaml(literal, written, new, self._column(written.key_start), self._style)
        return [Edit(self._path, written.start, written.end, spelled if literal else f" {spelled}")]

    def adding(self, mapping: Written, key: str, value: str) -> list[Edit]:
        """Return the edits that add a string as a mapping's last member."""
        last = next(reversed(self.outline.members(mapping).values()), None)
        member = self._member(mapping, last, key, value)
        if last is None:
            return [self._insertion(mapping.end - 1, member)]
        if not mapping.in_flow:
            line = self._style.newline + " " * self._column(last.key_start) + member
            return [self._insertion(self._end_of_line(last.end) or last.end, line)]
        margin = self._margin(last.key_start)
        if margin is None:
            is_minified = self._text[last.start - 1] == ":"
            return [self._insertion(last.end, ("," if is_minified else ", ") + member)]
        line = self._style.newline + margin + member
        if comma := _COMMA.match(self._text, last.end):
            return [self._insertion(self._end_of_line(comma.end()) or comma.end(), f"{line},")]
        end = self._end_of_line(last.end) or last.end
        return [Edit(self._path, last.end, end, f",{self._text[last.end : end]}{line}")]

    def removing(self, mapping: Written, keys: Collection[str]) -> list[Edit]:
        """Return the edits that remove some of a mapping's members, which must not be all of a block's."""
        members = self.outline.members(mapping)
        spans = self._flow_removals(members, keys) if mapping.in_flow else self._block_removals(members, keys)
        edits: list[Edit] = []
        for start, end in sorted(spans):
            if edits and start <= edits[-1].end:
                edits[-1] = edits[-1]._replace(end=max(end, edits[-1].end))
            else:
                edits.append(Edit(self._path, start, end, ""))
        return edits

    def _flow_removals(self, members: dict[str, Written], keys: Collection[str]) -> Iterator[tuple[int, int]]:
        last_kept = max((member.end for key, member in members.items() if key not in keys), default=0)
        for member in map(members.__getitem__, keys):
            comma = _COMMA.match(self._text, member.end)
            end = comma.end() if comma else member.end
            if not comma and last_kept and (needless := _COMMA.match(self._text, last_kept)):
                yield needless.end() - 1, needless.end()
            starts_line = self._margin(member.key_start) is not None
            if starts_line and self._end_of_line(end):
                yield self._end_of_line_above(member.key_start), self._end_of_line(end)
            elif member.key_start > last_kept and not starts_line:
                yield self._before_spaces(member.key_start), end
            else:
                spaces = _SPACES.match(self._text, end)
                yield member.key_start, spaces.end() if spaces else end

    def _block_removals(self, members: dict[str, Written], keys: Collection[str]) -> Iterator[tuple[int, int]]:
        for member in map(members.__getitem__, keys):
            if self._margin(member.key_start) is None:
                # It follows a list's dash, and the next member that stays takes its place.
                yield member.key_start, next(each.key_start for key, each in members.items() if key not in keys)
            else:
                yield self._end_of_line_above(member.key_start), self._end_of_line(member.end) or member.end

    def _member(self, mapping: Written, last: Written | None, key: str, value: str) -> str:
        """Return a key and its value, spelled like the member before them."""
        model = last or mapping
        if self._is_json or (mapping.in_flow and self._text[model.key_start] == '"'):
            colon = self._text[model.key_end : model.start]
            return self._style.quoted(key) + (colon if colon.strip(" ") == ":" else ": ") + self._style.quoted(value)
        return f"{key}: {spell_yaml(value, self._column(model.key_start), self._style, in_flow=mapping.in_flow)}"

    def _insertion(self, offset: int, text: str) -> Edit:
        return Edit(self._path, offset, offset, text)

    def _column(self, offset: int) -> int:
        return offset - self._text.rfind("\n", 0, offset) - 1

    def _before_spaces(self, offset: int) -> int:
        while offset and self._text[offset - 1] in " \t":
            offset -= 1
        return offset

    def _margin(self, offset: int) -> str | None:
        """Return the indentation before an offset; None if something else stands before it on its line."""
        start = self._before_spaces(offset)
        return self._text[start:offset] if self._text[start - 1 : start] == "\n" else None

    def _end_of_line_above(self, offset: int) -> int:
        line_feed = self._before_spaces(offset) - 1
        return line_feed - 1 if self._text[line_feed - 1 : line_feed] == "\r" else line_feed

    def _end_of_line(self, offset: int) -> int:
        """Return where a line ends, if no more than a comment follows an offset; otherwise 0."""
        rest = _REST_OF_LINE.match(self._text, offset)
        return rest.end() if rest else 0
