"""What a format's reader is given, and what it hands back."""

from dataclasses import dataclass, field
from pathlib import Path

from toolcat.documents.parsing import SourceFile
from toolcat.model import Defect, SourceText, Tool


@dataclass(eq=False, repr=False)
class Reading:
    """The contents of one file, filled in by the readers."""

    file: SourceFile
    boundary: Path
    """The folder that references may not leave."""
    tools: list[Tool] = field(default_factory=list)
    defects: list[Defect] = field(default_factory=list)
    referenced: dict[str, SourceText] = field(default_factory=dict)
    certain: bool = False
    """Whether the file is plainly about tools, rather than merely shaped like a list of them."""
    is_slimmed: bool = False
    """Whether `toolcat slim` wrote it, from a catalog that discovery would find too."""
    is_single_tool: bool = False
    home: Path | None = None
    """The folder whose files make up one server with this one, where that is not the file's own."""
    is_derived: bool = False
    """Whether toolcat made the file from a catalog. It is then read only when named."""
    expanded: int = 0
    """The characters that aliases and references expand to."""
    why_empty: str = ""
