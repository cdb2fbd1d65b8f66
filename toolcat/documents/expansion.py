"""How far references may expand a document, given its own size.

References that nest multiply, so a few kilobytes can stand for hundreds of megabytes. Reading them is cheap, because
the copies share memory, but counting, checking and writing pay for every copy. The fixed limits must admit the largest
real documents, so this one keeps the work in proportion to the text that was read.
"""

from toolcat.documents.limits import ALWAYS_ALLOWED_EXPANSION, MAX_EXPANSION_FACTOR


def allowed_expansion(written_characters: int) -> int:
    """Return the most characters that a document of this length may expand to."""
    return max(ALWAYS_ALLOWED_EXPANSION, MAX_EXPANSION_FACTOR * written_characters)
