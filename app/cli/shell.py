"""`barpoint shell`, which is also the program `barpoint-gnubg`."""

import getpass
import os
import signal
import stat
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from barpoint.engine.workers.cores import available_cores

from . import options

_BANNER = "barpoint, standing in for GNU Backgammon {}\nType `help' for a list of commands.\n"


def _show_version(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        from barpoint.app.shell.showing import describe_version

        click.echo(describe_version())
        context.exit()


def _accepted(*names: str, metavar: str | None = None) -> options.Command:
    """One of gnubg's options, for its windows, its sounds or its own files."""
    return click.option(*names, is_flag=not metavar, metavar=metavar, expose_value=False, help="Has no effect.")


@click.command()
@click.argument("match", type=click.Path(path_type=Path), required=False)
@click.option("-c", "--commands", type=options.EXISTING_FILE, help="Run the commands in this file, then exit.")
@click.option("-p", "--python", "script", type=options.EXISTING_FILE, help="Run this Python script, then exit.")
@click.option("-b", "--no-bearoff", is_flag=True, help="barpoint always uses its tables.")
@click.option("-l", "--lang", "language", metavar="LANG", help="barpoint speaks only English.")
@click.option(
    "-v", "--version", is_flag=True, is_eager=True, expose_value=False, callback=_show_version, help="Show it and exit."
)
@_accepted("-t", "--tty")
@_accepted("-q", "--quiet")
@_accepted("-r", "--no-rc")
@_accepted("-S", "--splash")
@_accepted("-d", "--debug")
@_accepted("-D", "--datadir", metavar="FOLDER")
@_accepted("-P", "--pkgdatadir", metavar="FOLDER")
@_accepted("-O", "--docdir", metavar="FOLDER")
@_accepted("-s", "--prefsdir", metavar="FOLDER")
@options.threads_option
@options.weights_option
def shell(
    match: Path | None,
    commands: Path | None,
    script: Path | None,
    no_bearoff: bool,
    language: str | None,
    threads: int | None,
    weights: Path | None,
) -> None:
    """Take gnubg's commands, and answer in gnubg's layout. MATCH is a file to load first."""
    from barpoint.app.shell import interpreter
    from barpoint.app.shell.commands import Call
    from barpoint.app.shell.session import Session
    from barpoint.app.shell.showing import GNUBG_VERSION
    from barpoint.app.shell.terminal import Terminal

    interactive = sys.stdin.isatty() and not (commands or script)
    terminal = Terminal(sys.stdin.buffer, sys.stdout, sys.stderr, interactive)
    is_script = bool(commands or script) or _is_stdin_a_file()
    load_engine = partial(options.load_engine, weights, is_awaited=interactive or not is_script)
    session = Session(terminal, load_engine, threads or available_cores(), _user_name())
    if weights:
        # A file that is not weights should stop the program, not fail each hint.
        options.load_engine(weights)
    if interactive:
        # Ctrl-C only returns to the prompt, so being terminated cannot pass for it.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    terminal.say(_BANNER.format(GNUBG_VERSION))
    if no_bearoff:
        terminal.say("barpoint does not support `--no-bearoff'; it uses its tables.")
    if language:
        interpreter.run_command(session, f"set lang {language}")
    if match:
        interpreter.run_call(session, Call("import auto", [str(match)]))
    if commands:
        interpreter.run_file(session, commands)
    elif script:
        interpreter.run_call(session, Call("load python", [str(script)]))
    else:
        interpreter.serve(session)


def _is_stdin_a_file() -> bool:
    # On Windows even a pipe claims to be seekable.
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    return True


def _user_name() -> str:
    # A container's user may have no name.
    with suppress(KeyError, OSError, ImportError):
        return getpass.getuser()
    return "user"
