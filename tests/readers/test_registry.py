"""Readers and formats register themselves."""

from pathlib import PurePath

from support import catalog_of
from toolcat.model import Origin, Server, Tool
from toolcat.readers import registry


def test_files_are_told_apart_by_name():
    data, skills = (registry.reader_for(PurePath(name)) for name in ("a/tools.YAML", "a/SKILL.md"))
    assert data is registry.fallback_reader()
    assert skills not in (data, None)
    assert registry.reader_for(PurePath("README.md")) is None


def test_a_registered_format_is_read(monkeypatch):
    def read(documents, reading):
        for node in documents[0].get("verbs").items():
            reading.tools.append(Tool(node.value, {"name": node.value}, Origin(node.location), Server("")))

    monkeypatch.setattr(registry, "_formats", list(registry.formats()))
    registry.register_format(registry.Format(lambda value: "verbs" in value, read))
    registry.formats.cache_clear()
    try:
        assert [each.name for each in catalog_of({"verbs": ["ping"]}).tools] == ["ping"]
    finally:
        registry.formats.cache_clear()
