"""The HTTP interface."""

import asyncio
import logging
from collections.abc import Collection
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import msgspec
from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from barpoint.engine.batches import position_batches
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.protocol.efforts import effort_from
from barpoint.protocol.pipe.requests import Asked, Defaults, Refused, read_json, read_request

from .analysing import AnalysisOptions, analyse
from .answering import Reply, answer, seconds_for
from .lanes import Busy, QuickLane, Room, SlowLane
from .limits import LARGEST_BODY, LARGEST_UPLOAD, LONGEST_LIST, QUICK_SECONDS, UPLOAD_SECONDS, Limits, TooMuch
from .openapi import description

_MOST_CALLS, _MOST_POSITIONS = 1024, 10_000
_IDLE_SECONDS = 75
_ECHO = web.RequestKey("echo", dict)


class Service:
    def __init__(
        self, engine: Engine, defaults: Defaults, for_matches: Effort, limits: Limits, origins: Collection[str] = ()
    ) -> None:
        self._defaults, self._for_matches, self._limits = defaults, for_matches, limits
        self._origins = {origin.rstrip("/").lower() for origin in origins}
        # A second engine has threads of its own, so that quick batches never queue behind a deep search.
        self._quick, self._slow = QuickLane(engine), SlowLane(Engine(engine.weights, engine.threads))
        self._calls, self._quick_room, self._slow_room = Room(_MOST_CALLS), Room(limits.queue), Room(limits.slow_queue)

    def runner(self) -> web.AppRunner:
        @web.middleware
        async def around(request: web.Request, handler: Handler) -> web.StreamResponse:
            return await self._with_origin_checked(request, handler)

        app = web.Application(middlewares=[around])
        app.router.add_post("/v1/hint", self._hint)
        app.router.add_post("/v1/analyse", self._analyse)
        for prefix in ("/v1", ""):
            app.router.add_get(f"{prefix}/health", self._health)
            app.router.add_get(f"{prefix}/openapi.json", self._description)
        # Cancelling the handler of a client that has gone is what stops its work.
        return web.AppRunner(
            app,
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            shutdown_timeout=2,
            keepalive_timeout=_IDLE_SECONDS,
        )

    async def _with_origin_checked(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Any page that the user has open could otherwise keep the machine busy."""
        origin = request.headers.get("Origin")
        if origin is None:
            return await _with_errors_as_json(request, handler)
        if not self._origins & {origin.lower(), "*"}:
            reason = "calls from web pages are refused unless the server is started with their --origin"
            return web.json_response({"error": reason}, status=403)
        is_preflight = request.method == "OPTIONS"
        response = web.Response(status=204) if is_preflight else await _with_errors_as_json(request, handler)
        response.headers.update(
            {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Headers": "Content-Type", "Vary": "Origin"}
        )
        return response

    async def _health(self, _: web.Request) -> web.Response:
        return web.json_response(
            {
                "status": "ok",
                "version": version("barpoint"),
                "quick": {"waiting": self._quick_room.taken, "batches": self._quick.batches},
                "slow": {"waiting": self._slow_room.taken, "steps": self._slow.steps},
                "limits": asdict(self._limits),
            }
        )

    async def _description(self, _: web.Request) -> web.Response:
        return web.json_response(description())

    async def _hint(self, request: web.Request) -> web.Response:
        with self._calls.taking(1):
            body = read_json(await _body(request, LARGEST_BODY))
            if isinstance(body, list):
                return await self._answer_list(body)
            asked = read_request(body, self._defaults)
            if isinstance(asked, Refused):
                return web.json_response(asked.reply(), status=400)
            request[_ECHO] = asked.echo
            return web.json_response((await self._answer([asked]))[0])

    async def _answer_list(self, values: list[Any]) -> web.Response:
        if len(values) > LONGEST_LIST:
            raise TooMuch(f"a list has at most {LONGEST_LIST:,} requests")
        requests, positions = [], 0
        for value in values:
            requests.append(request := read_request(value, self._defaults))
            positions += len(request.positions) if isinstance(request, Asked) else 0
            if positions > _MOST_POSITIONS:
                raise TooMuch(f"a list asks about at most {_MOST_POSITIONS:,} positions")
            if not len(requests) % 50:
                await asyncio.sleep(0)
        replies = iter(await self._answer([each for each in requests if isinstance(each, Asked)]))
        return web.json_response([next(replies) if isinstance(each, Asked) else each.reply() for each in requests])

    async def _answer(self, requests: list[Asked]) -> list[Reply]:
        seconds = list(map(seconds_for, requests))
        self._limits.check_work(sum(seconds))
        _check_length_of_reply(requests)
        async with asyncio.timeout(self._limits.timeout):
            if max(seconds, default=0) > QUICK_SECONDS:
                with self._slow_room.taking(1):
                    return await self._slow.run(lambda engine: answer(engine, requests))
            if len(requests) > self._limits.queue:
                raise TooMuch(f"the queue holds {self._limits.queue:,} requests")
            with self._quick_room.taking(len(requests)):
                return await self._quick.answer(requests)

    async def _analyse(self, request: web.Request) -> web.Response:
        try:
            options = msgspec.convert(dict(request.query), AnalysisOptions, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from error
        effort = effort_from(options.plies, options.effort) or self._for_matches
        with self._slow_room.taking(1):
            name, content = await _upload(request)
            async with asyncio.timeout(self._limits.timeout):
                text = await self._slow.run(
                    lambda engine: analyse(engine, name, content, options, effort, self._limits)
                )
        return web.json_response(text=text)


def _check_length_of_reply(requests: list[Asked]) -> None:
    long = [each for asked in requests if not 0 < asked.top <= 20 for each in asked.positions if each.dice]
    if long and next(position_batches(long, len(long))).stop < len(long):
        raise TooMuch("the reply could list too many plays; send fewer requests, or a `top` of 20 at most")


async def _body(request: web.Request, most_bytes: int) -> bytes:
    _check_size(request.content_length or 0, most_bytes)
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            return await request.clone(client_max_size=most_bytes).read()
    except web.HTTPRequestEntityTooLarge:
        raise _too_large(most_bytes) from None
    except TimeoutError:
        raise web.HTTPRequestTimeout from None


async def _upload(request: web.Request) -> tuple[str, bytes]:
    """The file's name and content, from a form or as the whole body."""
    if request.content_type != "multipart/form-data":
        return "upload", await _body(request, LARGEST_UPLOAD)
    _check_size(request.content_length or 0, LARGEST_UPLOAD + 10_000)
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            form, content = await request.multipart(), bytearray()
            part = await form.next()
            while isinstance(part, BodyPartReader) and (chunk := await part.read_chunk(1 << 16)):
                content += chunk
                _check_size(len(content), LARGEST_UPLOAD)
            if not isinstance(part, BodyPartReader) or await form.next() is not None:
                raise InputError("it must hold the file and nothing else; options go in the query string")
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    except (ValueError, AssertionError) as error:
        raise InputError(f"the form cannot be read: {error}") from error
    return part.filename or "upload", bytes(content)


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise _too_large(most_bytes)


def _too_large(most_bytes: int) -> TooMuch:
    return TooMuch(f"the body is larger than the limit of {most_bytes // 10**6} MB")


async def _with_errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    headers: dict[str, str]
    try:
        return await handler(request)
    except (InputError, HttpProcessingError, web.RequestPayloadError) as error:
        status, message, headers = 400, str(error), {}
    except TooMuch as error:
        status, message, headers = 413, str(error), {}
    except Busy:
        status, message, headers = 503, "the queue is full; try again shortly", {"Retry-After": "1"}
    except TimeoutError:
        status, message, headers = 503, "the answer was not ready within the server's time limit", {}
    except web.HTTPException as error:
        allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
        status, message, headers = error.status, f"{error.reason}; see /v1/openapi.json", allowed
    except Exception:
        logging.getLogger(__name__).exception("%s failed", request.path)
        status, message, headers = 500, "barpoint failed; the server's log says why", {}
    return web.json_response(request.get(_ECHO, {}) | {"error": message}, status=status, headers=headers)
