"""Imports. A module that may register something is evaluated at once, and any other when a name of it is used."""

from __future__ import annotations

import ast
import re
import sys
from functools import lru_cache
from pathlib import Path

from toolcat.errors import InputError
from toolcat.readers.python import statements
from toolcat.readers.python.finder import Found
from toolcat.readers.python.machine import Machine, Scope
from toolcat.readers.python.operators import members
from toolcat.readers.python.parsing import File, parse
from toolcat.readers.python.paths import file_name
from toolcat.readers.python.values import ANYTHING, MISSING, Foreign, Imported, Module, Text, Value, sure

_MAY_REGISTER = re.compile(r"[Tt]ool|TOOL|[Rr]egist|REGIST|\bmcp\b|import_module|\n@(?!dataclass|lru_cache|functools)")
_SAME_PACKAGE = {
    "typing_extensions": "typing",
    "mcp_types": "mcp",
    "langchain_core": "langchain",
    "langchain_classic": "langchain",
    "langgraph": "langchain",
    "claude_code_sdk": "claude_agent_sdk",
    "pydantic_core": "pydantic",
}
FRAMEWORKS = frozenset({"mcp", "fastmcp", "pydantic", "langchain", "agents", "pydantic_ai", "claude_agent_sdk"})
"""These export one thing from several modules, so only the package and the thing's own name are kept."""


@lru_cache(maxsize=4096)
def foreign(dotted: str) -> Foreign:
    """Return a thing of another package under its one name, such as `mcp.Tool` for `mcp.types.Tool`."""
    package, *rest = dotted.split(".")
    package = _SAME_PACKAGE.get(package, package)
    if package in FRAMEWORKS and rest[:1] != ["v1"]:
        while len(rest) > 1 and rest[0].islower() and "(" not in rest[0]:
            del rest[0]
    name = ".".join([package, *rest])
    return Foreign("inspect.Parameter.empty" if name in ("inspect._empty", "inspect.Signature.empty") else name)


def is_always_installed(dotted: str) -> bool:
    package = foreign(dotted).package
    return package in sys.stdlib_module_names or package in FRAMEWORKS


def run_import(node: ast.Import, scope: Scope) -> None:
    for alias in node.names:
        module = import_module(alias.name, scope)
        if alias.asname:
            scope.variables[alias.asname] = module
        else:
            first = alias.name.partition(".")[0]
            found = scope.machine.finder.top_level(alias.name, scope.file.path)
            scope.variables[first] = _module(scope.machine, found, first) if found else foreign(first)


def run_import_from(node: ast.ImportFrom, scope: Scope) -> None:
    module = import_module("." * node.level + (node.module or ""), scope)
    for alias in node.names:
        if alias.name == "*":
            scope.variables.update(_public_names(module, scope.machine))
            continue
        value: Value = ANYTHING
        if isinstance(module, Foreign):
            value = foreign(f"{module.name}.{alias.name}")
        elif isinstance(module, Module):
            value = module.attributes.get(alias.name, MISSING)
            if value is MISSING or isinstance(value, Module):
                inner = _submodule(module, alias.name, scope.machine)
                if value is MISSING:
                    value = inner or Imported(module, alias.name)
        scope.variables[alias.asname or alias.name] = value


def _public_names(module: Value, machine: Machine) -> dict[str, Value]:
    if isinstance(module, Foreign) and module.name == "typing":
        return {name: Foreign(f"typing.{name}") for name in sys.modules["typing"].__all__}
    if not isinstance(module, Module):
        return {}
    run_module(module, machine)
    names = [name for name in module.attributes if not name.startswith("_")]
    if "__all__" in module.attributes:
        listed = [sure(name) for name in members(module.attributes["__all__"], machine)]
        names = listed if all(isinstance(name, str) for name in listed) else names
    return {name: module.attributes.get(name, Imported(module, name)) for name in names}


def import_module(dotted: str, scope: Scope, relative_to: str = "") -> Value:
    """Import a module by its name, which may start with dots. `relative_to` is then its package's folder."""
    machine = scope.machine
    name = dotted.lstrip(".")
    parts = name.split(".") if name else []
    if name != dotted:
        folder = relative_to or machine.finder.folder_of(scope.file.path)
        found = machine.finder.package_at(machine.tree.join(folder, *[".."] * (len(dotted) - len(name) - 1)))
        module = _entered(machine, found, _dotted_name(machine, found)) if found else None
    elif found := machine.finder.top_level(name, scope.file.path):
        module = _entered(machine, found, parts.pop(0))
    else:
        if not is_always_installed(name):
            machine.may_raise()
        return foreign(name)
    for part in parts:
        module = module and _submodule(module, part, machine)
    if module is None:
        machine.may_raise()
    return module or ANYTHING


def import_file(path: str, machine: Machine) -> Module:
    """Evaluate a file, after the packages that hold it."""
    packages = []
    for folder in machine.tree.folders_above(path):
        if not machine.finder.is_package(folder):
            break
        packages.append(Found(machine.tree.join(folder, "__init__.py"), folder))
    for package in reversed(packages):
        _entered(machine, package, _dotted_name(machine, package))
    found = Found(path, machine.finder.folder_of(path) if Path(path).name == "__init__.py" else "")
    module = _module(machine, found, _dotted_name(machine, found))
    run_module(module, machine)
    return module


def module_attribute(module: Module, name: str, machine: Machine) -> Value:
    run_module(module, machine)
    value = module.attributes.get(name, MISSING)
    if value is MISSING:
        return _submodule(module, name, machine) or MISSING
    return resolved(value, machine)


def resolved(value: Value, machine: Machine) -> Value:
    """Return what an imported name stands for."""
    seen = set()
    while isinstance(value, Imported):
        if value in seen:
            return ANYTHING
        seen.add(value)
        run_module(value.module, machine)
        value = value.module.attributes.get(value.name, ANYTHING)
    return value


def _dotted_name(machine: Machine, found: Found) -> str:
    inner = found.folder or found.path.removesuffix(".py")
    parts = [Path(inner).absolute().name]
    for folder in machine.tree.folders_above(inner):
        if not machine.finder.is_package(folder):
            break
        parts.insert(0, Path(folder).absolute().name)
    return ".".join(parts)


def _submodule(package: Module, name: str, machine: Machine) -> Module | None:
    found = machine.finder.inside(package.folder, name) if package.folder else None
    if not found:
        return None
    module = _entered(machine, found, f"{package.name}.{name}")
    package.attributes.setdefault(name, module)
    return module


def _module(machine: Machine, found: Found, name: str) -> Module:
    if found.path not in machine.modules:
        module = machine.modules[found.path] = Module(machine.doubts, name, found.path, found.folder)
        module.attributes.update(
            __name__=Text(name),
            __package__=Text(name if found.folder else name.rpartition(".")[0]),
            __file__=file_name(found.path),
        )
        if found.folder:
            module.attributes["__path__"] = machine.seq([file_name(found.folder)])
        module.is_started = module.is_finished = found.path == found.folder
    return machine.modules[found.path]


def _entered(machine: Machine, found: Found, name: str) -> Module:
    is_new = found.path not in machine.modules
    module = _module(machine, found, name)
    module.imported_under.add(machine.doubts)
    if is_new and not module.is_started:
        file = _file(module, machine)
        if found.folder or found.path in machine.marked or (file and may_register(file.text)):
            run_module(module, machine)
        else:
            # What it imports is not known yet, and may not be installed.
            machine.may_raise()
    return module


def _file(module: Module, machine: Machine) -> File | None:
    try:
        return File(module.path, machine.tree.text(module.path))
    except InputError as error:
        machine.errors[module.path] = error
        return None


def run_module(module: Module, machine: Machine) -> None:
    """Evaluate a module once, under the doubts of its first import."""
    if module.is_started:
        return
    module.is_started = True
    if not (file := _file(module, machine)):
        return
    try:
        tree = file.tree = parse(file)
    except InputError as error:
        machine.errors[module.path] = error
        return
    machine.allow_for(file)
    module.scope = Scope(machine, file, module, module.born, variables=module.attributes)
    module.attributes["__doc__"] = statements.docstring(tree, module.scope)
    with machine.under(module.born), machine.reserving(0):
        statements.run_top_level(tree.body, module.scope)
    module.is_finished = True


@lru_cache(maxsize=256)
def may_register(text: str) -> bool:
    return bool(_MAY_REGISTER.search(text))
