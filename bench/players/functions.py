"""Finds the evaluator that `python:MODULE:FUNCTION` names."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.user_evaluator import BoardEvaluator


def source_of(target: str) -> Path:
    """The module's file, if it is not an installed one."""
    module = target.rpartition(":")[0]
    return Path(module if module.endswith(".py") else f"{module.replace('.', '/')}.py")


def named_evaluator(target: str) -> BoardEvaluator:
    """The module is looked for in the working folder first. It may also be the path of a .py file."""
    module, _, name = target.rpartition(":")
    folder, module = (Path(module).parent, Path(module).stem) if module.endswith(".py") else (Path(), module)
    own = _OwnModules(folder.resolve())
    try:
        with own.in_use():
            loaded = import_module(module)
            function = reduce(getattr, name.split("."), loaded)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load python:{target}: {_described(error)}") from error
    if source_of(target).is_file() and Path(loaded.__file__ or "").resolve() != source_of(target).resolve():
        raise InputError(f"cannot load python:{target}: another module is called {module}; rename yours")
    if not callable(function):
        raise InputError(f"python:{target} is no function")

    def evaluate(boards: Any) -> Any:
        try:
            with own.in_use():
                return function(boards)
        except (Exception, SystemExit) as error:
            raise BarpointError(f"python:{target} failed: {_described(error)}") from error

    return evaluate


class _OwnModules:
    """Those in one player's folder. Another player's may have the same names, and must not get these."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        known = set(sys.modules)
        sys.path.insert(0, str(self._folder))
        sys.modules.update(self._modules)
        try:
            # Stdout may be taken by JSON.
            with redirect_stdout(sys.stderr):
                yield
        finally:
            sys.path.remove(str(self._folder))
            for name in filter(self._is_own, sys.modules.keys() - known):
                self._modules[name] = sys.modules.pop(name)

    def _is_own(self, name: str) -> bool:
        top = self._folder / name.partition(".")[0]
        return name in self._modules or top.with_suffix(".py").is_file() or (top.is_dir() and top.name != "barpoint")


def _described(error: BaseException) -> str:
    """With the place in the user's own code, if it got that far."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = next((frame for frame in frames if "importlib" not in frame.filename), None)
    return f"{type(error).__name__}: {error}" + (f" ({own.filename}, line {own.lineno})" if own else "")
