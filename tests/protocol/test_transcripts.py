"""Checked-in dialogues. `> ` marks a request; in a reply, `...` stands for text that depends on the weights."""

import doctest
import io
from pathlib import Path

import pytest

from barpoint.app.shell.interpreter import run_line
from barpoint.app.shell.session import Session
from barpoint.app.shell.terminal import Terminal
from barpoint.engine.effort import at_plies
from barpoint.protocol.external.replies import ExternalSettings, external_reply
from barpoint.protocol.ubgi import UbgiSession


def dialect(name, engine):
    if name == "ubgi":
        session = UbgiSession(engine, at_plies(2))
        return lambda request: "\n".join(session.replies(request))
    if name == "external":
        return lambda request: external_reply(engine, ExternalSettings(), request)
    output = io.StringIO()
    shell = Session(Terminal(io.BytesIO(), output, output), lambda threads: engine, 1, "user")

    def answer(request):
        start = output.tell()
        run_line(shell, request)
        return output.getvalue()[start:]

    return answer


def tidied(text):
    return "\n".join(line.rstrip() for line in text.splitlines() if line.strip())


@pytest.mark.parametrize("name", ["shell", "external", "ubgi"])
def test_transcript(engine, name):
    answer = dialect(name, engine)
    exchanges = ("\n" + (Path(__file__).parent / f"transcripts/{name}.txt").read_text()).split("\n> ")[1:]
    assert len(exchanges) > 10
    for exchange in exchanges:
        request, _, expected = exchange.partition("\n")
        reply = tidied(answer(request))
        assert doctest.OutputChecker().check_output(tidied(expected), reply, doctest.ELLIPSIS), f"{request}\n{reply}"
