"""Digests of what decides an episode's outcome: the scenario, and a player's code and files."""

import ast
import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property, partial
from os import PathLike
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType

from settlement_env import Scenario

MAIN = "__main__"
OUR_PACKAGES = ("settlement_env", "settlement_wrappers", "settlement_baselines")
_INSTALLED = {"site-packages", "dist-packages"}
_NOT_BEHAVIOUR = ("__doc__", "__firstlineno__", "__slotnames__", "__dataclass_fields__")


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def drawing_digest(scenario: Scenario) -> str | None:
    return digest([scenario.drawing.model_dump_json().encode()]) if scenario.drawing else None


def contents(name: str) -> Iterator[bytes]:
    """Of a file, or of each in a folder."""
    path = Path(name).expanduser()
    if not (path.is_file() or path.is_dir()):
        raise ValueError(f"there is no file {name}; an entrant's files are found from the current folder")
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and "__pycache__" not in file.parts:
            status = file.stat()
            yield file.relative_to(path).as_posix().encode(errors="replace")
            yield _file_digest(file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache  # every episode checks, and a checkpoint may be large
def _file_digest(path: Path, *version: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@cache  # as the import is: a process goes on playing the code that it first read
def source_digest(player: object, named_in: str) -> str:
    """Of the module that defines a player, the one that it is named in, and the user's modules that those import."""
    defined_in = player.__module__ if inspect.isclass(player) or inspect.isfunction(player) else named_in
    return digest(_sources([defined_in, named_in], own_package=named_in.partition(".")[0]))


def _sources(modules: list[str], own_package: str = "") -> Iterator[bytes]:
    """Imports are read, and not run, so that one within a function counts before it is called."""
    queue = list(dict.fromkeys(modules))
    for name in queue:
        if not (file := _file_of(name, own_package)):
            continue
        yield (source := file.read_bytes().replace(b"\r\n", b"\n"))
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        with suppress(SyntaxError, ValueError):  # a compiled module
            queue += sorted({package, *_imports_in(ast.parse(source), package)} - set(queue))


def _imports_in(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                yield (module := importlib.util.resolve_name("." * node.level + (node.module or ""), package))
                yield from (f"{module}.{each.name}" for each in node.names)


def _file_of(module: str, own_package: str) -> Path | None:
    """None for Python's modules, for ours, and for an installed library that is not the player's own."""
    top, *rest = module.split(".")
    if top in ("", MAIN, *OUR_PACKAGES) or (top in sys.stdlib_module_names and top != own_package):
        return None
    with suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(top)  # which would import the parents of a dotted name
        folders = [Path(folder, *rest) for folder in (spec and spec.submodule_search_locations) or ()]
        files = [file for each in folders for file in (each / "__init__.py", each.with_name(f"{each.name}.py"))]
        for file in [Path(spec.origin)] if spec and spec.origin and not rest else files:
            if file.is_file() and (top == own_package or not _INSTALLED & set(file.parts)):
                return file
    return None


def value_digest(player: object) -> str:
    """Of a class in a script or a notebook, with the functions and values that it refers to.

    A script also holds the call of the arena, whose seeds and caps may change, so its file will not do. Nor will a
    pickle, which holds line numbers and addresses.
    """
    return digest(f"{part}\0".encode(errors="replace") for part in _described(player, {}))


def _described(value: object, seen: dict[int, tuple[int, object]]) -> Iterator[object]:
    if value is None or isinstance(value, str | bytes | int | float | complex | range | Enum | PathLike):
        yield repr(value)
    elif isinstance(value, set | frozenset):  # whose order differs from one process to the next
        yield sorted(map(value_digest, value))
    elif id(value) in seen:
        yield f"the same as {seen[id(value)][0]}"
    else:
        if not isinstance(value, tuple):  # equal tuples are shared by chance
            seen[id(value)] = len(seen), value  # which keeps its id from being used again
        yield type(value).__name__
        for part in _parts_of(value):
            yield from _described(part, seen)


def _parts_of(value: object) -> Iterable[object]:
    match value:
        case ModuleType():
            return value.__name__, *_sources([value.__name__])
        case type() | FunctionType() if value.__module__ != MAIN and getattr(value, "__globals__", None) is not _main():
            wrapped = getattr(value, "__wrapped__", None)
            return value.__qualname__, wrapped, getattr(value, "version", None), *_sources([value.__module__])
        case type():
            return value.__bases__, {name: each for name, each in vars(value).items() if name not in _NOT_BEHAVIOUR}
        case FunctionType():
            used = {name: value.__globals__[name] for name in _names_in(value.__code__) if name in value.__globals__}
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return value.__code__, value.__defaults__, value.__kwdefaults__, cells, used
        case CodeType():
            return value.co_code, value.co_names, value.co_consts
        case Mapping():
            return value.items()
        case list() | tuple():
            return value
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case MethodType():
            return value.__func__, value.__self__
        case partial():
            return value.func, value.args, value.keywords
        case _ if hasattr(value, "__wrapped__"):  # a static, class or cached method
            return [value.__wrapped__]
        case _ if hasattr(value, "tolist"):  # an array or a tensor
            return [repr(value.tolist())]
        case _ if hasattr(value, "state_dict"):  # a network
            return type(value), value.state_dict()
    # Of a library's object only the weights count: a client or a logger differs in every process.
    state, is_own = getattr(value, "__dict__", {}), type(value).__module__ == MAIN
    weights = [each for each in state.values() if hasattr(each, "tolist") or hasattr(each, "state_dict")]
    return type(value), state if is_own else weights


def _main() -> dict[str, object]:
    return vars(sys.modules[MAIN])


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names_in(inner) if isinstance(inner, CodeType) else ()
