"""Small pieces of HTML. `section`, `fold` and `first_few` take HTML; the others escape their text."""

from collections.abc import Iterable, Sequence
from html import escape

from toolcat.display.escaping import printable


def text(value: str) -> str:
    """Safe between tags and in a quoted attribute."""
    return escape(printable(value))


def code(value: str) -> str:
    return f"<code>{text(value)}</code>"


def command(line: str) -> str:
    """Wraps between arguments, not at their hyphens."""
    return "<code>" + " ".join(f"<span>{text(argument)}</span>" for argument in line.split(" ")) + "</code>"


def prose(message: str) -> str:
    """A sentence in which backticks mark code."""
    parts = message.split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    return "".join(code(part) if number % 2 else text(part) for number, part in enumerate(parts))


def sentence(message: str) -> str:
    return prose(message[:1].upper() + message[1:])


def marked(value: str, spans: Iterable[Sequence[int]]) -> str:
    parts, done = [], 0
    for start, end in sorted(map(tuple, spans)):
        if end > (start := max(start, done)):
            parts.append(f"{text(value[done:start])}<mark>{text(value[start:end])}</mark>")
            done = end
    return "".join(parts) + text(value[done:])


def badge(label: str, kind: str = "") -> str:
    return f'<span class="badge {text(kind or label)}">{text(label)}</span>'


def bar(part: float, whole: float, kind: str = "") -> str:
    """Drawn in SVG, which prints, and needs none of the style attributes that the page's policy forbids."""
    width = min(100, max(0.5, 100 * part / whole)) if part > 0 and whole > 0 else 0
    return f'<svg class="bar {kind}" aria-hidden="true"><rect width="{width:.1f}%" height="100%" rx="2"/></svg>'


def section(anchor: str, title: str, lead: str, body: str, label: str = "") -> str:
    lead = f'<p class="lead">{lead}</p>' if lead else ""
    return f'<section id="{anchor}"><div class="heading"><h2>{title}</h2>{label}</div>{lead}\n{body}</section>\n'


def fold(summary: str, body: str, kind: str = "more", *, is_open: bool = False) -> str:
    return f'<details class="{kind}"{" open" * is_open}><summary>{summary}</summary>{body}</details>'


def first_few(items: Sequence[str], most: int, kind: str) -> str:
    """The first items, with the rest folded away."""
    shown = f'<div class="{kind}">{"".join(items[:most])}</div>' if items else ""
    if rest := items[most:]:
        return shown + fold(f"{len(rest):,} more", f'<div class="{kind}">{"".join(rest)}</div>', "more rest")
    return shown
