"""Reading what only the source has: attributes' docstrings, and signatures as they were written."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import cleandoc
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[2]


class Attribute(NamedTuple):
    name: str
    annotation: str
    value: str
    doc: str


@cache
def tree_of(module: str) -> ast.Module:
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise LookupError(f"the reference names the module {module}, which does not exist")
    return ast.parse(Path(spec.origin).read_text("utf-8"))


def module_doc(module: str) -> str:
    return ast.get_docstring(tree_of(module)) or ""


def imported(path: str) -> Any:
    """The object at `module:Name`."""
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)


def definition(value: Any) -> Any:
    """The node that defines a class or a function."""
    body = tree_of(value.__module__).body
    return next(node for node in body if getattr(node, "name", "") == value.__name__)


def attributes(scope: ast.Module | ast.ClassDef) -> Iterator[Attribute]:
    """Each public name that is assigned in it, with the docstring that follows."""
    for node, following in pairwise([*scope.body, None]):
        if not isinstance(node, ast.Assign | ast.AnnAssign):
            continue
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        annotation = ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else ""
        text = getattr(following.value, "value", "") if isinstance(following, ast.Expr) else ""
        pairs = [(target, node.value)]
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            pairs = list(zip(target.elts, node.value.elts, strict=True))
        for name, value in pairs:
            if isinstance(name, ast.Name) and not name.id.startswith("_"):
                written = ast.unparse(value) if value else ""
                yield Attribute(name.id, annotation, written, cleandoc(str(text)))


def signature(function: ast.FunctionDef) -> str:
    arguments = ast.unparse(function.args).removeprefix("self").removeprefix(", ")
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    return f"{function.name}({arguments}){returns}"
