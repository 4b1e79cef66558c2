"""The `barpoint` command. It imports only the subcommand that is run, since most runs are short."""

import atexit
import gc
import io
import os
import signal
import sys
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from barpoint.engine.errors import BarpointError
from barpoint.engine.workers.cores import ONE_THREAD_EACH

os.environ.update(ONE_THREAD_EACH)

_OBJECTS_BETWEEN_COLLECTIONS = 10_000
# The module that has each subcommand.
_MODULES = {
    "analyse": "analyse",
    "bench": "bench",
    "build-tables": "train",
    "calibrate": "calibrate",
    "export-onnx": "export_onnx",
    "external": "dialects",
    "hint": "hint",
    "library": "library",
    "match": "match",
    "quiz": "quiz",
    "rollout": "rollout",
    "serve": "serve",
    "shell": "shell",
    "show": "show",
    "train": "train",
    "ubgi": "dialects",
    "web": "web",
}


class _LazyCommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return getattr(import_module(f"barpoint.app.cli.{self.data[name]}"), name.replace("-", "_"))


class _Barpoint(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BarpointError as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            if error.name != "torch":
                raise
            raise click.ClickException("this command needs torch, which is not installed") from error
        except KeyboardInterrupt:
            from .options import INTERRUPTED

            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes stdout once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from error


@click.group(
    cls=_Barpoint,
    commands=_LazyCommands(_MODULES),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="barpoint", prog_name="barpoint")
def barpoint() -> None:
    """A backgammon analysis engine that takes GNU Backgammon's IDs, commands and files."""


def main(arguments: list[str] | None = None) -> None:
    # Imports make many objects and no garbage, so collecting among them, early on or at exit, only takes time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Being terminated is like Ctrl-C: children are closed and what is known gets reported.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "win32":
        from .windows import reporting_a_closed_pipe, with_files_listed

        signal.signal(signal.SIGBREAK, signal.default_int_handler)
        sys.stdout, sys.stderr = map(reporting_a_closed_pipe, (sys.stdout, sys.stderr))
        arguments = arguments or list(with_files_listed(sys.argv[1:]))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    barpoint(arguments, prog_name="barpoint")


def gnubg_main() -> None:
    """`barpoint-gnubg`, for wrappers that take only the path of a program."""
    main(["shell", *sys.argv[1:]])


if __name__ == "__main__":
    main()
