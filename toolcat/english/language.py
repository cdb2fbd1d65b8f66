"""Whether text is English, so that rules about English wording can abstain."""

from functools import lru_cache

from toolcat.english.words import STOP_WORDS
from toolcat.lazy import lazy_pattern

# Function words and the commonest tool verbs of Spanish, Portuguese, French, Italian, German, Dutch, Polish, Turkish
# and Indonesian. None is an everyday English word or technical abbreviation.
_FOREIGN_WORDS = frozenset(
    """de del el la las los un una unos por para con que en y al su sus como obtener obtiene listar lista crear
    crea buscar busca eliminar elimina actualizar devuelve um uma da das dos na ou pelo pela obter criar cria
    retorna consultar consulta todos todas le les des du une et pour avec dans sur au aux par est obtenir liste
    supprimer rechercher cerca ottieni elenca erwartet liefert sucht gibt il di della delle dei degli gli che
    nel restituisce der dem den ein eine einen einer eines und oder mit von zu zum zur aus auf im nach ist alle
    abrufen erstellen het een voor naar ophalen och att ett og til dla się jest lub oraz bir ve ile veya yang
    untuk dari dengan""".split()  # noqa: SIM905
)
_ALSO_FOREIGN = frozenset({"a", "an", "as", "do", "e", "i", "in", "me", "no", "of", "on", "per", "s", "so", "t", "was"})
_CODE = lazy_pattern(r"`[^`]{1,200}`|https?://\S+|\"[^\"]{1,40}\"")
_WORD = lazy_pattern(r"[^\W\d]\w*")
_LAST_LATIN = "\u024f"
_SAMPLE = 400
_MOST_OTHER_SCRIPT_SHARE = 0.15
_MOST_FOREIGN_WORD_SHARE = 0.15


@lru_cache(maxsize=300_000)
def is_english(text: str) -> bool:
    """True unless something speaks against it: a few words without accents or foreign grammar count as English."""
    sample = text[:_SAMPLE]
    if sample.isascii() and _FOREIGN_WORDS.isdisjoint(sample.lower().split()):
        return True
    found = [word for word in _WORD.findall(_CODE.sub(" ", sample)) if "_" not in word]
    other_script = sum(letter > _LAST_LATIN for word in found if not word.isascii() for letter in word)
    # Text in other scripts keeps its product names in Latin letters, and needs fewer letters for a word.
    if other_script > _MOST_OTHER_SCRIPT_SHARE * sum(map(len, found)):
        return False
    # Capitals within a sentence mark names, which keep their own language.
    lowered = [word.lower() for word in found[:1] + [word for word in found[1:] if word[0].islower()]]
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in lowered)
    english = sum(word in STOP_WORDS and word not in _ALSO_FOREIGN for word in lowered)
    return foreign <= english or foreign < _MOST_FOREIGN_WORD_SHARE * len(lowered)
