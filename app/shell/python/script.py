"""Runs a user's script as gnubg's -p does."""

import os
import sys
import traceback
from collections.abc import Callable
from io import TextIOWrapper
from pathlib import Path

from barpoint.app.shell.session import Session

from .module import build_module
from .shapes import pipcount, swapboard


def run_script(session: Session, path: Path, run_line: Callable[[Session, str], None]) -> None:
    source = path.read_bytes()
    gnubg = sys.modules["gnubg"] = build_module(session, run_line)
    sys.argv = [str(path)]
    sys.path.insert(0, str(path.resolve().parent))
    if isinstance(sys.stdout, TextIOWrapper):
        # A script that points descriptor 1 at a file must not find its own earlier prints there.
        sys.stdout.reconfigure(line_buffering=True)
    # gnubg's start-up script leaves these names defined, and scripts use them.
    names = {"gnubg": gnubg, "os": os, "sys": sys, "pipcount": pipcount, "swapboard": swapboard}
    try:
        # runpy would make the script the main module, which worker processes would then run again.
        exec(compile(source, str(path), "exec"), {"__name__": "__main__", "__file__": str(path), **names})
    except BrokenPipeError:
        raise
    except Exception as error:
        own_frame = error.__traceback__
        session.terminal.complain("".join(traceback.format_exception(None, error, own_frame and own_frame.tb_next)))
