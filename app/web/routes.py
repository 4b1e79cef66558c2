"""The page, mounted on the HTTP application. It answers only to loopback's names, and only its own page's calls."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any, TypeVar
from urllib.parse import parse_qs, quote

from aiohttp import web
from aiohttp.typedefs import Handler

from barpoint.analysis.kinds import Kind
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.deleting import delete
from barpoint.analysis.library.editing import split_copy, use_copy
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.notes import LONGEST_NOTE
from barpoint.analysis.library.players import join_names, separate_name
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.reports.patterns import CUBE_ERROR_HEADINGS
from barpoint.app.reports.templating import render
from barpoint.app.service.application import Access, make_runner, report_failure
from barpoint.app.service.bodies import read_body, read_upload
from barpoint.app.service.lanes import Lane
from barpoint.app.service.limits import LARGEST_UPLOAD, Limits
from barpoint.app.service.routes import Service
from barpoint.data import FARTHEST_AWAY
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.cup import DiceCup
from barpoint.protocol.pipe.requests import Defaults

from . import downloads, drill, positions, quiz, review
from .analyst import Analyst
from .explaining import ExplanationRequest, RollRequest, explanation_view, roll_board
from .library import NamesRequest, NotesRequest, add_file, library_view, notes_list
from .library_rollouts import DECISIONS_AT_ONCE, RolloutRequest, roll_out
from .play import PlayRequest, PlayScreen
from .progress import progress_view
from .reading import PageRequest, read_filters, read_json
from .saved_game import SKILL_NAMES
from .set_up import SetUpRequest, set_up
from .similar import SimilarRequest, similar_view
from .study import PositionRequest, position_view
from .study_jobs import JobRequest, StudyJobs

LARGEST_REQUEST = 400_000

_Body = TypeVar("_Body")

# Enough that a click does not wait for a rollout, or for the library's analysis.
_THREADS = 8
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
# Windows takes these from its registry, where other programs change them, and browsers then refuse the files.
_CONTENT_TYPES = {"js": "text/javascript", "css": "text/css", "html": "text/html"}


def page_runner(engine: Engine, library: Library, plan: ReviewPlan, dice: DiceCup | None = None) -> web.AppRunner:
    """`plan` is that of the library's analysis, the tutor and the drills."""
    mounts = Service(engine, Defaults(), plan, Limits()).mount, _Page(engine, library, plan, dice or DiceCup()).mount
    return make_runner(Access(host_names=("127.0.0.1", "localhost")), mounts, grace_seconds=0.05)


class _Page:
    def __init__(self, engine: Engine, library: Library, plan: ReviewPlan, dice: DiceCup) -> None:
        self._engine, self._library, self._lane = engine, library, Lane(_THREADS)
        # Analysis searches on one thread, and leaves the other cores to the screens.
        self._analyst = Analyst(library, Engine(engine.weights), plan)
        self._play = PlayScreen(engine, dice, self._analyst)

    def mount(self, app: web.Application) -> None:
        library, analyst = self._library, self._analyst

        def answer(path: str, kind: type[_Body], view: Callable[[_Body], object]) -> None:
            app.router.add_post(f"/api/{path}", partial(self._answer, kind, view))

        answer("play", PlayRequest, self._play.answer)
        answer("study", PositionRequest, position_view)
        answer("study/set-up", SetUpRequest, set_up)
        answer("library", PageRequest, lambda _: library_view(analyst))
        answer("library/notes", NotesRequest, partial(notes_list, library))
        answer("library/delete", review.MatchRequest, lambda body: {"notes": delete(library, [body.match])})
        answer("library/join", NamesRequest, lambda body: join_names(library, body.name, [body.other])._asdict())
        answer("library/separate", NamesRequest, lambda body: separate_name(library, body.name))
        answer("library/use", review.CopyRequest, lambda body: use_copy(library, body.match, body.copy))
        answer("library/split", review.CopyRequest, lambda body: {"match": split_copy(library, body.match, body.copy)})
        answer("review", review.MatchRequest, lambda body: review.match_view(analyst, body.match))
        answer("review/step", review.StepRequest, partial(review.step_view, analyst))
        answer("review/note", review.NoteRequest, partial(review.save_note, library))
        answer("explanation", ExplanationRequest, partial(explanation_view, self._engine))
        answer("explanation/roll", RollRequest, roll_board)
        answer("progress", Filters, partial(progress_view, analyst))
        answer("drill", Filters, partial(drill.queue_view, analyst))
        answer("drill/question", drill.CardRequest, partial(drill.question_view, analyst))
        answer("drill/answer", drill.CardRequest, partial(drill.answer_view, self._engine, analyst))
        answer("positions", positions.ListRequest, partial(positions.positions_view, analyst))
        answer("positions/card", positions.ReferenceRequest, lambda body: positions.card_view(analyst, body.reference))
        answer("positions/kept", positions.KeepRequest, partial(positions.kept_view, library))
        answer("positions/keep", positions.KeepRequest, partial(positions.keep_position, analyst))
        answer("positions/paste", positions.PasteRequest, partial(positions.paste_positions, analyst))
        answer("positions/tags", positions.TagsRequest, partial(positions.save_tags, library))
        answer("positions/note", positions.ReferenceNoteRequest, partial(positions.save_reference_note, library))
        answer("positions/delete", positions.ReferenceRequest, lambda body: delete(library, (), [body.reference]))
        answer("similar", SimilarRequest, partial(similar_view, self._engine, library))
        app.router.add_post("/api/study/job", partial(self._job, JobRequest, StudyJobs(self._engine).run))
        rollouts = partial(roll_out, self._engine, library)
        app.router.add_post("/api/library/rollout", partial(self._job, RolloutRequest, rollouts))
        app.router.add_get("/positions.csv", partial(_as_a_page, self._download_positions))
        app.router.add_post("/api/library/add", self._add_file)
        app.router.add_post("/match.mat", self._download_played)
        app.router.add_get("/matches/{id:[0-9]{1,18}}.sgf", partial(_as_a_page, self._download_kept))
        app.router.add_get("/matches/{id:[0-9]{1,18}}.html", partial(_as_a_page, self._report))
        app.router.add_get("/quiz.html", partial(_as_a_page, self._library_quiz))
        app.router.add_post("/quiz.html", partial(_as_a_page, self._list_quiz))

        choices = {"kinds": list(Kind), "marks": library.marks, "cube_errors": CUBE_ERROR_HEADINGS}
        limits = {"longest_note": LONGEST_NOTE, "rolled_at_once": DECISIONS_AT_ONCE}
        index = render("web/index.html", skills=SKILL_NAMES, longest=FARTHEST_AWAY, **limits, **choices)
        app.router.add_get("/", partial(_text, "html", index))
        app.router.add_get("/theme.css", partial(_text, "css", render("theme.css")))
        for file in files(__package__).joinpath("static").iterdir():
            if (suffix := file.name.rpartition(".")[2]) in _CONTENT_TYPES:
                app.router.add_get(f"/static/{file.name}", partial(_text, suffix, file.read_text("utf-8")))
        app.on_response_prepare.append(_add_headers)
        app.cleanup_ctx.append(self._analysing)

    async def _analysing(self, _: web.Application) -> AsyncIterator[None]:
        work = asyncio.create_task(self._analyst.work(self._lane))
        yield
        work.cancel()

    async def _answer(self, kind: type[_Body], view: Callable[[_Body], object], request: web.Request) -> web.Response:
        return web.json_response(await self._lane.call(view, await _json_body(request, kind)) or {})

    async def _job(
        self, kind: type[_Body], work: Callable[[_Body], Iterator[dict[str, Any]]], request: web.Request
    ) -> web.StreamResponse:
        updates = work(await _json_body(request, kind))
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        await response.prepare(request)

        async def send(update: dict[str, Any]) -> None:
            await response.write(f"{json.dumps(update)}\n".encode())

        with suppress(ConnectionError):
            try:
                async for update in self._lane.each(updates):
                    await send(update)
            except BarpointError as error:
                await send({"error": str(error)})
            except ConnectionError:
                raise
            except Exception as error:
                # The status has gone out already.
                await send({"error": report_failure(request, error)})
        return response

    async def _add_file(self, request: web.Request) -> web.Response:
        name, content = request.query.get("name", ""), await read_body(request, LARGEST_UPLOAD)
        return web.json_response(await self._lane.call(add_file, self._analyst, name, content))

    async def _download_played(self, request: web.Request) -> web.Response:
        form = parse_qs((await read_body(request, LARGEST_REQUEST)).decode(errors="replace"))
        return _attachment(*await self._lane.call(downloads.played_match, form.get("game", [""])[0]))

    async def _download_kept(self, request: web.Request) -> web.Response:
        return _attachment(*await self._lane.call(downloads.kept_match, self._library, int(request.match_info["id"])))

    async def _download_positions(self, request: web.Request) -> web.Response:
        return _attachment(*await self._lane.call(downloads.positions_csv, self._library, read_filters(request.query)))

    async def _report(self, request: web.Request) -> web.Response:
        report = await self._lane.call(downloads.report, self._engine, self._library, int(request.match_info["id"]))
        return await _text("html", report, request)

    async def _library_quiz(self, request: web.Request) -> web.Response:
        steps = quiz.library_quiz(self._engine, self._analyst, request.query)
        return await _text("html", await self._lane.last(steps), request)

    async def _list_quiz(self, request: web.Request) -> web.Response:
        steps = quiz.list_quiz(self._engine, self._analyst.plan.first, *await read_upload(request))
        return await _text("html", await self._lane.last(steps), request)


async def _json_body(request: web.Request, kind: type[_Body]) -> _Body:
    # A form on another site cannot send this type.
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(reason="send application/json")
    return read_json(await read_body(request, LARGEST_REQUEST), kind)


async def _as_a_page(handler: Handler, request: web.Request) -> web.StreamResponse:
    """A link is followed by the browser itself, which would show an error in JSON as it is."""
    try:
        return await handler(request)
    except BarpointError as error:
        return web.Response(status=404, text=render("web/missing.html", reason=str(error)), content_type="text/html")


async def _text(suffix: str, text: str, _: web.Request) -> web.Response:
    return web.Response(text=text, content_type=_CONTENT_TYPES[suffix])


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _attachment(name: str, text: str) -> web.Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return web.Response(body=text.encode(), headers={"Content-Disposition": disposition})
