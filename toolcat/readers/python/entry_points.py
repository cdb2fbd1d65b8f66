"""Decides where evaluation starts: at the program's entry points, then at what those did not reach."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

from toolcat.errors import InputError
from toolcat.readers.python import attributes, calls, importing, statements
from toolcat.readers.python.machine import Call, Machine
from toolcat.readers.python.values import MISSING, Class, Doubt, Function, Value

_SCRIPT = re.compile(r"""^[ \t"']*[\w.-]+["']?[ \t]*=[ \t]*["']?([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)["',\s]*$""", re.M)
_USUAL_NAMES = ("__main__.py", "main.py", "server.py", "app.py", "cli.py", "run.py", "mcp_server.py", "agent.py")
_MAIN_TEST = re.compile(r"""^if __name__ == ["']__main__["']""", re.M)
_MAKES_SERVER = re.compile(r"(?:\b(?:FastMCP|MCPServer|Server)|MCP)(?:\[[^\]\n]*\])?\(")
_REGISTERS = re.compile(
    r"\.(?:tool|tool_plain|add_tool|remove_tool|import_server|bind_tools|mount|disable|add_middleware)\b"
    r"|\.list_tools\(\)\s*(?:\(|\n\s*(?:async )?def)|\btools=|ToolNode|create_\w*(?:agent|mcp_server)\("
    rf"|{_MAKES_SERVER.pattern}"
)
_FRAMEWORK_METHODS = ("tool", "add_tool", "remove_tool", "mount", "run")
_MAX_ROUNDS = 4


def evaluate_all(machine: Machine, paths: Sequence[str]) -> None:
    """Evaluate the marked files. Each start has a doubt of its own, since it may be no part of the same run."""
    folders = list(dict.fromkeys(folder for path in paths for folder in machine.tree.folders_above(path)))
    for path, name in _scripts(machine, folders):
        if path in machine.marked or _leads_to(machine, path, paths) or _is_near(path, paths):
            _start(machine, path, name)
    machine.scripted = frozenset(machine.modules)
    callers = [path for path in _usual_files(machine, folders) if path not in machine.marked]
    starts = [*(path for path in callers if _leads_to(machine, path, paths)), *paths]
    for path in sorted(starts, key=lambda path: _precedence(machine, path)):
        _start(machine, path)


def _scripts(machine: Machine, folders: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the file and the function of each console script."""
    for folder in folders:
        for text in machine.versions.manifests(folder):
            for dotted, name in _SCRIPT.findall(text):
                found = machine.finder.top_level(dotted, machine.tree.join(folder, "_"))
                for part in dotted.split(".")[1:]:
                    found = machine.finder.inside(found.folder, part) if found and found.folder else None
                if found and found.path != found.folder:
                    yield found.path, name


def _usual_files(machine: Machine, folders: list[str]) -> list[str]:
    candidates = (machine.tree.join(folder, name) for folder in folders for name in _USUAL_NAMES)
    listed = set(machine.tree.files)
    return [path for path in candidates if path in listed or (machine.tree.is_named and machine.tree.has_file(path))]


def _text(machine: Machine, path: str) -> str:
    with suppress(InputError):
        return machine.tree.text(path)
    return ""


def _leads_to(machine: Machine, path: str, marked: Sequence[str]) -> bool:
    """Whether a file's imports name a marked module or one of its packages."""
    imports = " ".join(re.findall(r"^[ \t]*(?:from|import) .*", _text(machine, path), re.M))
    names = {part for each in marked for part in PurePosixPath(each).with_suffix("").parts[-2:]}
    return "from . " in imports or not names.isdisjoint(re.findall(r"\w+", imports))


def _is_near(path: str, marked: Sequence[str]) -> bool:
    return any(PurePosixPath(each).is_relative_to(PurePosixPath(path).parent) for each in marked)


def _precedence(machine: Machine, path: str) -> tuple[bool, bool, bool, int, str]:
    text, pure = _text(machine, path), PurePosixPath(path)
    is_script = pure.name == "__main__.py" or bool(_MAIN_TEST.search(text))
    return not is_script, pure.name not in _USUAL_NAMES, not _MAKES_SERVER.search(text), len(pure.parts), path


@contextmanager
def _own_run(machine: Machine) -> Iterator[None]:
    with machine.under((Doubt(),)):
        yield


def _start(machine: Machine, path: str, function_name: str = "") -> None:
    with _own_run(machine):
        module = importing.import_file(path, machine)
        if not module.scope:
            return
        blocks, module.main_blocks = module.main_blocks, []
        for block in [] if function_name else blocks:
            statements.run_top_level(block, module.scope)
        entry: Value = module
        for name in (function_name or "main").split("."):
            entry = attributes.get(entry, name, module.scope)
        if isinstance(entry, Function) and entry.node not in machine.called:
            calls.call_function(entry, Call(module.scope, entry.site, is_open=not function_name))


def try_uncalled(machine: Machine) -> None:
    """Call, with unknown arguments, the functions that register tools though no evaluated code called them."""
    seen = 0
    for _ in range(_MAX_ROUNDS):
        fresh, seen = machine.functions[seen:], len(machine.functions)
        idle = [function for function in fresh if _is_idle(function, machine)]
        registering = [each for each in idle if _is_marked(each) and _REGISTERS.search(each.site.source)]
        for function in [*_callers(registering, idle), *sorted(registering, key=_trial_order(registering))]:
            if _is_idle(function, machine):
                try_function(function, machine)


def _is_marked(function: Function) -> bool:
    return function.scope.file.path in function.scope.machine.marked


def _is_idle(function: Function, machine: Machine) -> bool:
    if isinstance(function.node, ast.Lambda) or function.is_handler or function.node in machine.called:
        return False
    is_override = function.owner and function.owner.foreign_bases and function.node.name in _FRAMEWORK_METHODS
    return not is_override and (function.scope.function is None or function.is_wrapped)


def _called_name(function: Function) -> str:
    name = str(getattr(function.node, "name", ""))
    return function.owner.node.name if function.owner and name == "__init__" else name


def _callers(callees: list[Function], idle: list[Function]) -> list[Function]:
    """Return the functions that lead to some others, outermost first, since they know the arguments."""
    found: list[Function] = []
    known = set(callees)
    for _ in range(_MAX_ROUNDS):
        names = {_called_name(each) for each in callees}
        callees = [each for each in idle if names and each not in known and not names.isdisjoint(_names_in(each))]
        known.update(callees)
        found = callees + found
    return found


def _names_in(function: Function) -> set[str]:
    return set(re.findall(r"(?<!def )\b\w+(?=\()", function.site.source))


def _trial_order(functions: list[Function]) -> Callable[[Function], tuple[bool, bool]]:
    named = {name for function in functions for name in _names_in(function)}
    return lambda function: (_called_name(function) in named, not _MAKES_SERVER.search(function.site.source))


def try_function(function: Function, machine: Machine) -> None:
    """Call a function or method with unknown arguments."""
    call = Call(function.scope, function.site, is_open=True)
    with _own_run(machine):
        owner, was_called = function.owner, function.node in machine.called
        if owner and function.binding == "method":
            receiver = _instance_of(owner, call)
            # Making the object may have called it.
            if was_called or function.node not in machine.called:
                calls.call_function(function, Call(call.scope, call.site, [receiver], is_open=True))
        else:
            call.arguments = [owner] if function.binding == "classmethod" else []
            calls.call_function(function, call)


def try_on_each_subclass(method: Function, owner: Class) -> None:
    """Call a method for each class that has it and that no other class extends."""
    call = Call(method.scope, method.site, is_open=True)
    family = [owner]
    for cls in family:
        call.machine.spend()
        family += cls.subclasses
        if not cls.subclasses and cls.find(_called_name(method)) in (method, MISSING):
            with _own_run(call.machine):
                receiver = cls if method.binding == "classmethod" else _instance_of(cls, call)
                calls.call_function(method, Call(call.scope, call.site, [receiver], is_open=True))


def _instance_of(cls: Class, call: Call) -> Value:
    made = [instance for each in (cls, *cls.subclasses) for instance in each.instances]
    return made[-1] if made else calls.call_value(cls, call)
