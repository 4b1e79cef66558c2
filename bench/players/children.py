"""The two ways to talk to a gnubg process: a terminal where there are any, and pipes on Windows."""

from collections.abc import Sequence
from typing import Any

import pexpect
from pexpect.popen_spawn import PopenSpawn

_PROMPT = "@@>"
_SET_PROMPT = f"set prompt {_PROMPT}"


class TerminalChild:
    """The closing of its terminal ends it even if we are killed."""

    process: Any
    end_of_reply = _PROMPT
    # gnubg quotes the new prompt back before it first shows it.
    greeting, extra_replies = (_SET_PROMPT,), 1

    def __init__(self, program: str, flags: list[str], environment: dict[str, str]) -> None:
        self.process = pexpect.spawn(program, flags, env=environment, echo=False)
        self.process.delaybeforesend = self.process.delayafterread = None
        self.process.ptyproc.delayafterclose = self.process.ptyproc.delayafterterminate = 0

    def send(self, commands: Sequence[str]) -> None:
        self.process.send("".join(f"{command}\n" for command in commands))

    def kill(self) -> None:
        self.process.kill(9)
        self.process.wait()
        self.process.close()


class PipedChild:
    """gnubg shows no prompt on a pipe, so each command is followed by one whose reply is known."""

    end_of_reply = f"The prompt has been set to `{_PROMPT}'."
    greeting, extra_replies = (), 0

    def __init__(self, program: str, flags: list[str], environment: dict[str, str]) -> None:
        self.process: Any = PopenSpawn([program, *flags], env=environment)
        # PopenSpawn polls for output, and sleeps this long between tries.
        self.process.delayafterread = 0.001

    def send(self, commands: Sequence[str]) -> None:
        self.process.send("".join(f"{command}\n{_SET_PROMPT}\n" for command in commands))

    def kill(self) -> None:
        self.process.proc.kill()
        self.process.proc.wait()
        self.process.sendeof()


def start_child(program: str, flags: list[str], environment: dict[str, str]) -> TerminalChild | PipedChild:
    return (TerminalChild if hasattr(pexpect, "spawn") else PipedChild)(program, flags, environment)
