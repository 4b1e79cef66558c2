"""The web server. It listens on loopback, and answers only its own page."""

import json
import logging
import random
import socket
from dataclasses import replace
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from barpoint.analysis.reviewed import review
from barpoint.app.reports.html import page
from barpoint.app.reports.templating import render
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.rules.game import Match
from barpoint.engine.workers.pool import INLINE
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.replay import Replayed

from .play import play
from .saved_game import SavedGame
from .study import study

LARGEST_REQUEST = 400_000

_REPORT_EFFORT = at_plies(2)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def create_app(engine: Engine, dice: random.Random | None = None) -> Flask:
    app = Flask(__name__)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=LARGEST_REQUEST)
    dice = dice or random.SystemRandom()

    @app.before_request
    def refuse_other_origins() -> None:
        own = f"http://{request.host}"
        if request.headers.get("Origin", own) != own:
            abort(403, "requests from other sites are refused")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(BarpointError)
    def bad_input(error: BarpointError) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 400

    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/theme.css", "theme", lambda: Response(render("theme.css"), mimetype="text/css"))
    app.add_url_rule("/api/study", "study", lambda: study(engine, _json_body()), methods=["POST"])
    app.add_url_rule("/api/play", "play", lambda: play(engine, dice, _json_body()), methods=["POST"])

    @app.post("/match.mat")
    def download() -> Response:
        headers = {"Content-Disposition": "attachment; filename=barpoint-match.mat"}
        return Response(write_mat(_finished_games()), mimetype="application/octet-stream", headers=headers)

    @app.post("/report")
    def report() -> str:
        played = Replayed(_finished_games())
        return page(review("Your games", played, engine.weights, _REPORT_EFFORT, INLINE, lambda _: None))

    return app


def listen(engine: Engine, port: int) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        with socket.create_server(("127.0.0.1", port)) as bound:
            return make_server("127.0.0.1", port, create_app(engine), threaded=True, fd=bound.fileno())
    except OSError as error:
        raise BarpointError(f"cannot listen on port {port} ({error.strerror}); choose another with --port") from error


def _json_body() -> Any:
    if not request.is_json:
        abort(415, "send application/json")
    return _parse(request.get_data())


def _parse(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except RecursionError as error:
        raise InputError("the JSON is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"the request is not valid JSON: {error}") from error


def _finished_games() -> Match:
    match = SavedGame(_parse(request.form.get("game", ""))).match
    if not (games := [game for game in match.games if game.over]):
        raise InputError("no game has been finished yet")
    return replace(match, games=games)
