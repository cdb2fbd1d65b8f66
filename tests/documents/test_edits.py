"""Edits as values."""

import pytest

from toolcat.documents.edits import OverlappingEditsError, apply_edits
from toolcat.model import Edit


def test_offsets_refer_to_the_original_text():
    edits = [Edit("f", 8, 13, ""), Edit("f", 0, 3, "1"), Edit("f", 4, 4, "+"), Edit("f", 4, 4, "+")]
    assert apply_edits("one two three", edits) == "1 +two "


def test_overlapping_edits_are_refused():
    with pytest.raises(OverlappingEditsError):
        apply_edits("one two", [Edit("f", 0, 5, ""), Edit("f", 4, 6, "")])
