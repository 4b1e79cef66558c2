"""Finds the evaluator that `python:MODULE:FUNCTION` names."""

import os
import sys
import traceback
from contextlib import redirect_stdout
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.user_evaluator import BoardEvaluator


def named_evaluator(target: str) -> BoardEvaluator:
    """The module is looked for in the working folder first. It may also be the path of a .py file."""
    module, _, name = target.rpartition(":")
    folder, module = (Path(module).parent, Path(module).stem) if module.endswith(".py") else (Path(), module)
    sys.path.insert(0, os.path.abspath(folder))
    try:
        # Stdout may be taken by JSON.
        with redirect_stdout(sys.stderr):
            loaded = import_module(module)
        function = reduce(getattr, name.split("."), loaded)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load python:{target}: {_described(error)}") from error
    if folder != Path() and Path(loaded.__file__ or "").resolve().parent != folder.resolve():
        raise InputError(f"cannot load python:{target}: another module is called {module}; rename one of them")
    if not callable(function):
        raise InputError(f"python:{target} is no function")

    def evaluate(boards: Any) -> Any:
        try:
            with redirect_stdout(sys.stderr):
                return function(boards)
        except Exception as error:
            raise BarpointError(f"python:{target} failed: {_described(error)}") from error

    return evaluate


def _described(error: BaseException) -> str:
    """With the place in the user's own code, if it got that far."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = next((frame for frame in frames if "importlib" not in frame.filename), None)
    return f"{type(error).__name__}: {error}" + (f" ({own.filename}, line {own.lineno})" if own else "")
