"""The web server. It listens on loopback, and answers only its own page."""

import logging
import mimetypes
import socket
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from barpoint.analysis.library.database import Library
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.cup import DiceCup

from .analyst import Analyst
from .routes import add_routes

LARGEST_REQUEST = 400_000

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def create_app(engine: Engine, library: Library, effort: Effort, dice: DiceCup | None = None) -> Flask:
    """`effort` is that of the library's analysis, the tutor and the drills."""
    # Windows takes these from its registry, where other programs change them, and browsers then refuse the files.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=LARGEST_REQUEST)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}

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

    add_routes(app, engine, Analyst(library, engine.weights, effort), dice or DiceCup())
    return app


def listen(app: Flask, port: int) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        with socket.create_server(("127.0.0.1", port)) as bound:
            return make_server("127.0.0.1", port, app, threaded=True, fd=bound.fileno())
    except OSError as error:
        raise BarpointError(f"cannot listen on port {port} ({error.strerror}); choose another with --port") from error
