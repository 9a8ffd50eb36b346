"""Merges the modules that inference imports into a file for each stage, comments and all.

Where two modules mean different things by one name, each thing gets its module's name as a suffix. A module `x.py`
that has an `x_in_copy.py` beside it is replaced by that one.
"""

import ast
import builtins
import re
import symtable
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from ..configuration_ordersum import CODE_PREFIX

_PACKAGE = "ordersum_hf"
_ENTRIES = (f"{_PACKAGE}.pipeline_ordersum", f"{_PACKAGE}.serve.payload")
# Each layer has a file of its own, except these, which join a neighbour's.
_JOINS = {"readers": "text", "query": "rules", "measures": "rules", "settings": "rules", "encoder": "encoding"}
_JOINS |= {"candidates": "heads"} | dict.fromkeys(("options", "summarizer", "serve"), "pipeline_ordersum")
# transformers fetches the modules that it sees imported. With all of them beside it, a model can be saved again.
_FETCH_THE_REST = "\n\nif False:  # Has transformers fetch every file.\n    from .pipeline_ordersum import Options\n"

Origin = tuple[str, str]
"""The module that defines a thing, and its name there, which is empty for the module itself."""


class _Module:
    def __init__(self, name: str, root: Path) -> None:
        file = root.joinpath(*name.split(".")[1:]).with_suffix(".py")
        if (stand_in := file.with_stem(f"{file.stem}_in_copy")).exists():
            file = stand_in
        self.name, self.path = name, file.relative_to(root).as_posix()
        self.text = file.read_text(encoding="utf-8")
        self.top = ast.parse(self.text).body
        self.imports = list(_imports_in(self.top))
        symbols = symtable.symtable(self.text, self.path, "exec").get_symbols()
        self.origins = {own.get_name(): (name, own.get_name()) for own in symbols if own.is_local()}
        for node in self.top:
            self.origins |= dict(self.imported(node))

    def imported(self, node: ast.AST) -> Iterator[tuple[str, Origin]]:
        if isinstance(node, ast.Import):
            yield from ((own.asname or own.name.partition(".")[0], (own.name, "")) for own in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), self.name.rpartition(".")[0])
            yield from ((own.asname or own.name, (source, own.name)) for own in node.names)


def _imports_in(nodes: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        elif not isinstance(node, ast.expr):
            yield from _imports_in(ast.iter_child_nodes(node))


@cache
def own_modules(root: Path = Path(__file__).parents[1], entries: tuple[str, ...] = _ENTRIES) -> dict[str, str]:
    """The text of each file of a checkpoint's copy, by its module's name."""
    modules = _in_import_order(root, entries)
    meanings: dict[str, set[Origin]] = defaultdict(set, {name: {("builtins", name)} for name in dir(builtins)})
    for module in modules.values():
        for name, origin in module.origins.items():
            meanings[name].add((name, "") if _is_bare(name, origin) else origin)

    def merged_name(name: str, origin: Origin) -> str:
        if len(meanings[name]) < 2 or _is_bare(name, origin):
            return name
        return f"{name}__{origin[0].removeprefix(f'{_PACKAGE}.').replace('.', '_')}"

    def statements(file: str | None, wanted: list[tuple[str, Origin]]) -> list[str]:
        """The imports that give a file these names, apart from what it holds itself."""
        lines, by_source = set(), defaultdict(set)
        for name, (source, own) in wanted:
            if source in modules:
                source, own = f".{_file_of(source)}", merged_name(own, modules[source].origins[own])
            if not own:
                lines.add(f"import {source}" + f" as {name}" * (not _is_bare(name, (source, own))))
            elif source != f".{file}":
                by_source[source].add(own + f" as {name}" * (name != own))
            elif name != own:
                raise ValueError(f"{own} cannot be imported as {name} within {file}. Give it one name.")
        sources = sorted(by_source, key=lambda source: (source.startswith("."), source))
        return sorted(lines) + [_from(source, sorted(by_source[source])) for source in sources]

    imports: dict[str, list[tuple[str, Origin]]] = defaultdict(list)
    bodies = defaultdict(list)
    for module in modules.values():
        file, edits = _file_of(module.name), []
        names = {name: merged_name(name, origin) for name, origin in module.origins.items()}
        for node in module.imports:
            found = list(module.imported(node))
            if node in module.top:
                imports[file] += [(names[name], origin) for name, origin in found]
                edits.append((node, ""))
            elif found[0][1][0] in modules:
                edits.append((node, "; ".join(statements(None, found))))
        text = _edited(module, edits, {name: new for name, new in names.items() if new != name})
        bodies[file].append(f"# {'=' * 118}\n# {module.path}\n{text}")
    title = '"""Part of OrderSum, merged from the modules of ordersum_hf that are named below."""\n'
    files = {own: "\n".join([title, *statements(own, imports[own]), "\n", "\n\n".join(bodies[own])]) for own in bodies}
    return {name: text + _FETCH_THE_REST * (name == "modeling_ordersum") for name, text in files.items()}


def _in_import_order(root: Path, entries: tuple[str, ...]) -> dict[str, _Module]:
    modules: dict[str, _Module] = {}
    waiting = list(entries)

    def add(name: str) -> None:
        if name.startswith(f"{_PACKAGE}.") and name not in modules:
            module = _Module(name, root)
            for node in module.imports:
                for _, (source, _) in module.imported(node):
                    (add if node in module.top else waiting.append)(source)
            modules[name] = module

    while waiting:
        add(waiting.pop(0))
    return modules


def _file_of(module: str) -> str:
    layer = _JOINS.get(module.split(".")[1], module.split(".")[1])
    return layer if layer.endswith("_ordersum") else CODE_PREFIX + layer


def _is_bare(name: str, origin: Origin) -> bool:
    """Whether it comes from `import name` or `import name.part`."""
    return not origin[1] and origin[0].partition(".")[0] == name


def _from(source: str, names: list[str]) -> str:
    if len(line := f"from {source} import {', '.join(names)}") <= 120:
        return line
    return "\n".join([f"from {source} import (", *(f"    {name}," for name in names), ")"])


def _edited(module: _Module, edits: list[tuple[Any, str]], renamed: dict[str, str]) -> str:
    """With each of those nodes replaced by its text, and those names by their new ones."""
    nodes = (node for top in module.top if renamed for node in ast.walk(top))
    edits = edits + [(own, renamed[own.id]) for own in nodes if isinstance(own, ast.Name) and own.id in renamed]
    lines = module.text.encode().splitlines(keepends=True)  # A node's columns count bytes.
    spans = [(own.lineno - 1, own.col_offset, own.end_lineno - 1, own.end_col_offset, new) for own, new in edits]
    for first, start, last, end, new in sorted(spans, reverse=True):
        line = lines[first][:start] + new.encode() + lines[last][end:]
        lines[first : last + 1] = [line if line.strip() else b""] + [b""] * (last - first)
    for node in module.top:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in renamed:
            lines[node.lineno - 1] = lines[node.lineno - 1].replace(
                f" {node.name}".encode(), f" {renamed[node.name]}".encode(), 1
            )
    text = re.sub(r"\A(\"\"\".*?\"\"\"\n)\n+", r"\1\n", b"".join(lines).decode(), flags=re.DOTALL)
    # An argument, a method or a class's attribute of the same name would now mean something else.
    scopes = [symtable.symtable(text, module.path, "exec")] if renamed else []
    for scope in scopes:
        scopes += scope.get_children()
        attributes = [own.get_name() for own in scope.get_symbols() if own.is_local() and scope.get_type() == "class"]
        for name, new in renamed.items():
            if name in scope.get_identifiers() or new in attributes or new in module.text:
                raise ValueError(f"{module.path} shares the name {name} with another module, and reuses it. Rename it.")
    return text
