"""The routes under /v1, which programs call."""

import asyncio
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

import msgspec
from aiohttp import web

from barpoint.analysis.requests.answering import Reply, answer_in_steps
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.batches import position_batches
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.marks import marks_named
from barpoint.engine.rules.turn import legal_results_of_each
from barpoint.protocol.efforts import effort_from
from barpoint.protocol.pipe.requests import Asked, Defaults, Refused, read_json, read_request

from .analysing import AnalysisOptions, analyse_in_steps
from .application import ECHO
from .bodies import read_body, read_upload
from .lanes import Capacity, Lane, QuickLane
from .limits import LARGEST_BODY, LONGEST_LIST, QUICK_SECONDS, Limits, TooMuch
from .openapi import description

_MOST_CALLS, _MOST_POSITIONS, _MOST_PLAYS = 1024, 10_000, 50_000


class Service:
    def __init__(self, engine: Engine, defaults: Defaults, plan: ReviewPlan, limits: Limits) -> None:
        self._defaults, self._plan, self._limits = defaults, plan, limits
        # A second engine has threads of its own, so that quick batches never queue behind a deep search.
        self._quick, self._slow, self._slow_engine = QuickLane(engine), Lane(), Engine(engine.weights, engine.threads)
        self._calls = Capacity(_MOST_CALLS)
        self._quick_queue, self._slow_queue = Capacity(limits.queue), Capacity(limits.slow_queue)

    def mount(self, app: web.Application) -> None:
        app.router.add_post("/v1/hint", self._hint)
        app.router.add_post("/v1/analyse", self._analyse)
        for prefix in ("/v1", ""):
            app.router.add_get(f"{prefix}/health", self._health)
            app.router.add_get(f"{prefix}/openapi.json", self._description)

    async def _health(self, _: web.Request) -> web.Response:
        return web.json_response(
            {
                "status": "ok",
                "version": version("barpoint"),
                "quick": {"waiting": self._quick_queue.taken, "batches": self._quick.batches},
                "slow": {"waiting": self._slow_queue.taken, "steps": self._slow.steps},
                "limits": asdict(self._limits),
            }
        )

    async def _description(self, _: web.Request) -> web.Response:
        return web.json_response(description())

    async def _hint(self, request: web.Request) -> web.Response:
        with self._calls.taking(1):
            body = read_json(await read_body(request, LARGEST_BODY))
            if isinstance(body, list):
                return await self._answer_list(body)
            asked = read_request(body, self._defaults)
            if isinstance(asked, Refused):
                return web.json_response(asked.reply(), status=400)
            request[ECHO] = asked.echo
            return web.json_response((await self._answer([asked]))[0])

    async def _answer_list(self, values: list[Any]) -> web.Response:
        if len(values) > LONGEST_LIST:
            raise TooMuch(f"a list has at most {LONGEST_LIST:,} requests")
        requests, positions = [], 0
        for value in values:
            requests.append(request := read_request(value, self._defaults))
            positions += len(request.query.positions) if isinstance(request, Asked) else 0
            if positions > _MOST_POSITIONS:
                raise TooMuch(f"a list asks about at most {_MOST_POSITIONS:,} positions")
            if not len(requests) % 50:
                await asyncio.sleep(0)
        replies = iter(await self._answer([each for each in requests if isinstance(each, Asked)]))
        return web.json_response([next(replies) if isinstance(each, Asked) else each.reply() for each in requests])

    async def _answer(self, requests: list[Asked]) -> list[Reply]:
        seconds = [asked.seconds for asked in requests]
        self._limits.check_work(sum(seconds))
        _check_length_of_reply(requests)
        async with asyncio.timeout(self._limits.timeout):
            if max(seconds, default=0) > QUICK_SECONDS:
                with self._slow_queue.taking(1):
                    return await self._slow.last(answer_in_steps(self._slow_engine, requests))
            if len(requests) > self._limits.queue:
                raise TooMuch(f"the queue holds {self._limits.queue:,} requests")
            with self._quick_queue.taking(len(requests)):
                return await self._quick.answer(requests)

    async def _analyse(self, request: web.Request) -> web.Response:
        try:
            options = msgspec.convert(dict(request.query), AnalysisOptions, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from error
        effort = effort_from(options.plies, options.effort)
        marks = self._plan.marks if options.marks is None else marks_named(options.marks)
        plan = replace(ReviewPlan(effort) if effort else self._plan, marks=marks)
        with self._slow_queue.taking(1):
            name, content = await read_upload(request)
            async with asyncio.timeout(self._limits.timeout):
                text = await self._slow.last(
                    analyse_in_steps(self._slow_engine, name, content, options, plan, self._limits)
                )
        return web.json_response(text=text)


def _check_length_of_reply(requests: list[Asked]) -> None:
    listed = sum(
        min(asked.query.listing.top, 20) + len(asked.query.named)
        for asked in requests
        for position in asked.query.positions
        if position.dice
    )
    queries = [asked.query for asked in requests if asked.legal or not 0 < asked.query.listing.top <= 20]
    long = [position for query in queries for position in query.positions if position.dice]
    if long and next(position_batches(long, seconds=len(long), seconds_each=1)).stop < len(long):
        raise TooMuch(
            "the reply could list too many plays; send fewer requests, or a `top` of 20 at most and no `legal`"
        )
    if rolled := [asked.query.positions[0] for asked in requests if asked.legal]:
        listed += sum(map(len, legal_results_of_each([p.board for p in rolled], [p.dice for p in rolled])))
    if listed > _MOST_PLAYS:
        raise TooMuch(f"a reply lists at most {_MOST_PLAYS:,} plays; send fewer requests, or a smaller `top`")
