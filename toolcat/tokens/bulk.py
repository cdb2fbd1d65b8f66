"""Counts much text with tiktoken's whole vocabulary, beside other work."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from tiktoken import Encoding

from toolcat.tokens.pieces import well_formed
from toolcat.tokens.vocabulary import Vocabulary

# tiktoken frees the interpreter only within a call, so a batch is one call, with a special token between its texts.
_SEPARATOR = "\0<|toolcat|>\0"
_SEPARATOR_RANK = 1 << 20
_FEWEST_FOR_A_THREAD = 2000
_BATCH = 50_000


class BulkCounter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        pattern, special = vocabulary.specification.pattern, {_SEPARATOR: _SEPARATOR_RANK}
        self._encoding = Encoding(
            "whole", pat_str=pattern, mergeable_ranks=vocabulary.everything, special_tokens=special
        )

    def start(self, texts: list[str]) -> Callable[[], list[int]]:
        """Start counting, on a thread if there are many texts, and return a function that waits for the counts."""
        if len(texts) < _FEWEST_FOR_A_THREAD or any("<|toolcat|>" in text for text in texts):
            return lambda: list(map(len, map(self._encoding.encode_ordinary, texts)))
        worker = ThreadPoolExecutor(1)
        batches = [worker.submit(self._count, texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)]
        worker.shutdown(wait=False)
        return lambda: [count for batch in batches for count in batch.result()]

    def _count(self, texts: list[str]) -> list[int]:
        joined = _SEPARATOR.join([*map(well_formed, texts), ""])
        tokens = self._encoding.encode(joined, allowed_special={_SEPARATOR}, disallowed_special=())
        counts, start = [], 0
        for _ in texts:
            end = tokens.index(_SEPARATOR_RANK, start)
            counts.append(end - start)
            start = end + 1
        return counts
