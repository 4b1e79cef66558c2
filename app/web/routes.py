"""The addresses that the page calls."""

import io
import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from flask import Flask, Response, abort, render_template, request, send_file

from barpoint.analysis.kinds import Kind
from barpoint.analysis.library.export import file_name, sgf_of
from barpoint.analysis.library.matches import LARGEST_ID, delete_matches, read_entry
from barpoint.analysis.library.players import join_names, separate_name
from barpoint.analysis.library.queries import Filters
from barpoint.analysis.review import MARKS, TWO_LOOKS
from barpoint.analysis.reviewed import MatchReport
from barpoint.app.reports.html import page
from barpoint.app.reports.templating import render
from barpoint.engine.cube.match_equity import FARTHEST_AWAY
from barpoint.engine.effort import effort_named
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.rules.cup import DiceCup
from barpoint.protocol.files import LARGEST_FILE
from barpoint.protocol.matchfiles.mat_writer import write_mat

from . import drill, review, shelf
from .analyst import Analyst
from .play import PlayRequest, Table
from .progress import progress_view
from .reading import Request, read_json
from .saved_game import SavedGame, read_stored
from .set_up import SetUpRequest, set_up
from .study import PositionRequest, position_view
from .study_jobs import JobRequest, run_job

_Body = TypeVar("_Body")


class _Names(Request):
    name: str
    other: str = ""


def add_routes(app: Flask, engine: Engine, analyst: Analyst, dice: DiceCup) -> None:
    library, table = analyst.library, Table(engine, dice, analyst)

    def answer(path: str, kind: type[_Body], handler: Callable[[_Body], object]) -> None:
        app.add_url_rule(f"/api/{path}", path, lambda: app.json.response(handler(_body(kind)) or {}), methods=["POST"])

    answer("play", PlayRequest, table.answer)
    answer("study", PositionRequest, position_view)
    answer("study/set-up", SetUpRequest, set_up)
    answer("library", Request, lambda _: shelf.shelf_view(analyst))
    answer("library/delete", review.MatchRequest, lambda body: delete_matches(library, [body.match]))
    answer("library/join", _Names, lambda body: join_names(library, body.name, [body.other]))
    answer("library/separate", _Names, lambda body: separate_name(library, body.name))
    answer("review", review.MatchRequest, lambda body: review.match_view(analyst, body.match))
    answer("review/step", review.StepRequest, partial(review.step_view, library))
    answer("progress", Filters, partial(progress_view, library))
    answer("drill", Filters, partial(drill.queue_view, library))
    answer("drill/question", drill.CardRequest, partial(drill.question_view, library))
    answer("drill/answer", drill.CardRequest, partial(drill.answer_view, engine, analyst))

    @app.get("/")
    def index() -> str:
        return render_template("index.html", kinds=list(Kind), marks=MARKS, longest=FARTHEST_AWAY)

    @app.get("/theme.css")
    def theme() -> Response:
        return Response(render("theme.css"), mimetype="text/css")

    @app.post("/api/study/job")
    def study_job() -> Response:
        return Response(_as_lines(run_job(engine, _body(JobRequest))), mimetype="application/x-ndjson")

    @app.post("/api/library/add")
    def add_file() -> dict[str, Any]:
        if (request.content_length or 0) > LARGEST_FILE:
            abort(413, f"it is larger than the limit of {LARGEST_FILE // 10**6} MB")
        request.max_content_length = LARGEST_FILE
        return shelf.add_file(analyst, request.args.get("name", ""), request.get_data())

    @app.post("/match.mat")
    def download_played() -> Response:
        played = SavedGame(read_stored(request.form.get("game", ""))).finished
        if not played.games:
            raise InputError("no game has been finished yet")
        return _attachment(write_mat(played), "barpoint-match.mat")

    @app.get(f"/matches/<int(max={LARGEST_ID}):match_id>.sgf")
    def download_kept(match_id: int) -> Response:
        entry = read_entry(library, match_id)
        return _attachment(sgf_of(entry), file_name(entry))

    @app.get(f"/matches/<int(max={LARGEST_ID}):match_id>.html")
    def report(match_id: int) -> str:
        entry = read_entry(library, match_id)
        if entry.effort is None:
            raise InputError("the match has not been analysed yet")
        effort = TWO_LOOKS if entry.effort == TWO_LOOKS.name else effort_named(entry.effort)
        return page(MatchReport(entry.source, effort, [], entry.match, entry.verdicts))


def _body(kind: type[_Body]) -> _Body:
    if not request.is_json:
        abort(415, "send application/json")
    return read_json(request.get_data(), kind)


def _as_lines(updates: Iterator[dict[str, Any]]) -> Iterator[str]:
    try:
        for update in updates:
            yield json.dumps(update) + "\n"
    except BarpointError as error:
        yield json.dumps({"error": str(error)}) + "\n"


def _attachment(text: str, name: str) -> Response:
    return send_file(io.BytesIO(text.encode()), "application/octet-stream", as_attachment=True, download_name=name)
