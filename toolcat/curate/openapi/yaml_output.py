"""Writes YAML that means the same under versions 1.1 and 1.2."""

import re

import yaml

from toolcat.model import Json

# PyYAML follows 1.1, in which `1e3` and `0o7` are text, and would write them bare.
_NUMBER = re.compile(r"[-+]?(?:\.?[0-9][0-9.]*(?:[eE][-+]?[0-9]+)?|0o[0-7]+)")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Json) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = None
    if not text.replace("\n", "").isprintable() or _NUMBER.fullmatch(text) or text in ("y", "Y", "n", "N"):
        style = '"'
    elif "\n" in text:
        style = "|"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def yaml_document(value: Json) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
