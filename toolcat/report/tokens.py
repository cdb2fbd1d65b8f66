"""Token counts as a table, JSON or CSV."""

import csv
import io

from toolcat.analysis.counting import TokenCounts
from toolcat.model import Json
from toolcat.report.terminal import bold, dim, share, table
from toolcat.text.safety import printable, spreadsheet_cell
from toolcat.text.summary import summary_of
from toolcat.text.words import plural, shorten


def tokens_text(counts: TokenCounts, *, partial: bool = False, top: int | None = None) -> str:
    totals, servers = counts.totals, counts.by_server
    headers = ["Full", "Share", "Summary", "Tool", *(["Server"] if len(servers) > 1 else [])]
    rows = [
        (full, share(full, totals.full), summary, shorten(tool.id, 100), tool.server.name)[: len(headers)]
        for tool, summary, full in counts.costs[:top]
    ]
    blocks = [table(headers, rows, "rrrll"[: len(headers)])]
    if len(rows) < totals.tools:
        blocks[0] += "\n" + dim(f"and {plural(totals.tools - len(rows), 'cheaper tool')}")
    if len(servers) > 1:
        by_server = [(t.full, share(t.full, totals.full), t.summary, t.tools, name) for name, t in servers.items()]
        blocks.append(table(["Full", "Share", "Summary", "Tools", "Server"], by_server, "rrrrl"))
    blocks.append(
        f"{plural(totals.tools, 'tool')}{' (partial list)' if partial else ''}: "
        f"{bold(f'{totals.full:,}')} tokens in full, {bold(f'{totals.summary:,}')} as summaries "
        f"({share(totals.summary, totals.full)} of full). {dim(f'Counted with {counts.encoding}.')}"
    )
    for name, cost in counts.instructions.items():
        blocks[-1] += f"\nInstructions of {printable(shorten(name, 100))}: {plural(cost, 'token')} more."
    return "\n\n".join(blocks) + "\n"


def tokens_json(counts: TokenCounts, *, partial: bool = False) -> Json:
    totals = counts.totals
    instructions = [{"server": name, "tokens": cost} for name, cost in counts.instructions.items()]
    return {
        "format_version": 1,
        "encoding": counts.encoding,
        "partial": partial,
        "summary_ratio": round(totals.summary / totals.full, 4),
        "totals": totals._asdict(),
        "servers": [{"name": name, **each._asdict()} for name, each in counts.by_server.items()],
        **({"instructions": instructions} if instructions else {}),
        "tools": _rows(counts),
    }


def tokens_csv(counts: TokenCounts) -> str:
    rows, text = _rows(counts), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows([spreadsheet_cell(v) if isinstance(v, str) else v for v in row.values()] for row in rows)
    return text.getvalue()


def _rows(counts: TokenCounts) -> list[dict[str, Json]]:
    return [
        {
            "id": tool.id,
            "name": tool.name,
            "server": tool.server.name,
            "summary_text": summary_of(tool),
            "summary": summary,
            "full": full,
        }
        for tool, summary, full in counts.costs
    ]
