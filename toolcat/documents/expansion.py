"""How far references may expand a document, given its own size.

References that nest multiply, so a few kilobytes can stand for hundreds of megabytes. Reading them is cheap, because
the copies share memory, but counting, checking and writing pay for every copy. The fixed limits must admit the largest
real documents, so this one holds short documents to less.
"""

from toolcat.documents.limits import ALWAYS_ALLOWED_EXPANSION


def allowed_expansion(written_characters: int) -> int:
    """Return the most characters that a document of this length may expand to.

    A real document grows with the square of its length at worst, when each of many operations uses one large schema.
    """
    return max(ALWAYS_ALLOWED_EXPANSION, (written_characters // 10) ** 2)
