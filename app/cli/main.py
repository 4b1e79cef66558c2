"""The `barpoint` command. Commands import torch only once they run, so that `--help` and `show` are quick."""

import io
import os
import signal
import sys
from typing import Any

import click

# Torch's ARM kernels and OpenBLAS read this once, on import; their idle threads would spin against ours.
os.environ["OMP_NUM_THREADS"] = "1"

from barpoint.engine.errors import BarpointError

from . import analyse, bench, dialects, hint, match, rollout, train
from .options import INTERRUPTED


class _Barpoint(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BarpointError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes stdout once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from error


@click.group(cls=_Barpoint, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="barpoint", prog_name="barpoint")
def barpoint() -> None:
    """A backgammon analysis engine that takes GNU Backgammon's IDs, commands and files."""


for command in (
    hint.hint,
    hint.show,
    analyse.analyse,
    rollout.rollout,
    match.match,
    dialects.shell,
    dialects.ubgi,
    dialects.external,
    dialects.web,
    train.train,
    train.build_tables,
    bench.bench,
):
    barpoint.add_command(command)


def main() -> None:
    # Being terminated is like Ctrl-C: children are closed and what is known gets reported.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    barpoint(prog_name="barpoint")


if __name__ == "__main__":
    main()
