"""Writes HTML as plain text, with Markdown's spelling for code and lists."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

_PARAGRAPHS = frozenset({"p", "div", "blockquote", "dl", "table", "details", "section", "aside", "hr"})
_PARAGRAPHS |= {f"h{level}" for level in range(1, 7)}
_LINES = frozenset({"tr", "dt", "dd", "caption", "summary"})
_CODE = frozenset({"code", "tt", "kbd", "samp", "pre"})
_DEEPEST_INDENT = 8


def render(markup: str) -> str:
    renderer = _Renderer()
    renderer.feed(markup)
    renderer.close()
    return "".join(renderer.pieces).strip()


@dataclass
class _List:
    next_number: int | None
    """None in a list of bullets."""
    marker: str = ""


@dataclass
class _Code:
    tag: str
    pieces: list[str] = field(default_factory=list)


class _Renderer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._breaks = 0
        """The line breaks that are due before the next text."""
        self._marker = ""
        """The list marker that is due before the next text."""
        self._lists: list[_List] = []
        self._links: list[tuple[str, int]] = []
        """The target of each open link, and the number of its first piece."""
        self._code: _Code | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag == "a":
            self._links.append((attributes.get("href", "").strip(), len(self.pieces)))
        elif self._code:
            self._code.pieces.append("\n" if tag == "br" else "")
        elif tag in _CODE:
            self._code = _Code(tag)
        elif tag in ("ul", "ol"):
            start = attributes.get("start", "")
            first = int(start) if re.fullmatch("[0-9]{1,9}", start) else 1
            self._lists.append(_List(first if tag == "ol" else None))
        elif tag == "li":
            self._start_item()
        elif tag == "br":
            self._breaks = min(self._breaks + 1, 2)
        elif tag in ("td", "th") and not self._breaks:
            self._write(" | ")
        elif tag == "sup":
            self._write("^")
        else:
            self._break_at(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._links:
            self._end_link(*self._links.pop())
        elif self._code:
            if tag == self._code.tag:
                self._end_code(self._code)
        elif tag in ("ul", "ol") and self._lists:
            self._lists.pop()
            self._breaks = 1 if self._lists else 2
        else:
            self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if self._code:
            self._code.pieces.append(data)
        else:
            self._write(data.replace("\xa0", " "))

    def close(self) -> None:
        super().close()
        if self._code:
            self._end_code(self._code)

    def _break_at(self, tag: str) -> None:
        if tag in _LINES or (tag in _PARAGRAPHS and self._lists):
            self._breaks = max(self._breaks, 1)
        elif tag in _PARAGRAPHS:
            self._breaks = 2

    def _start_item(self) -> None:
        current = self._lists[-1] if self._lists else _List(None)
        current.marker = "- "
        if current.next_number is not None:
            current.marker = f"{current.next_number}. "
            current.next_number += 1
        outer_lists = self._lists[: min(len(self._lists) - 1, _DEEPEST_INDENT)]
        self._marker = " " * sum(len(outer.marker) for outer in outer_lists) + current.marker
        self._breaks = max(self._breaks, 1)

    def _end_link(self, target: str, first_piece: int) -> None:
        label = "".join(self.pieces[first_piece:]).strip().strip("`")
        # An anchor names a place on a page that the model does not have.
        if not target or target.startswith(("#", "javascript:")) or target.removeprefix("mailto:") == label:
            return
        self.handle_data(f" ({target})" if label or self._code else target)

    def _end_code(self, code: _Code) -> None:
        self._code = None
        text = "".join(code.pieces)
        if code.tag == "pre" or "\n" in text.strip():
            self._breaks = 2
            self._write("```\n" + text.strip("\n") + "\n```")
            self._breaks = 2
        elif text:
            self._write(f"`` {text} ``" if "`" in text else f"`{text}`")

    def _write(self, text: str) -> None:
        if self._breaks:
            text = text.lstrip()
            if not text:
                return
            while self.pieces and not self.pieces[-1].strip():
                self.pieces.pop()
            if self.pieces:
                self.pieces[-1] = self.pieces[-1].rstrip()
            self.pieces.append("\n" * self._breaks + self._marker)
            self._breaks, self._marker = 0, ""
        self.pieces.append(text)
