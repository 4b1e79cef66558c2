"""The OpenAPI description. Requests are described by the types that read them, and replies by those below."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from barpoint.engine.rules.position import Decision
from barpoint.protocol.pipe.requests import Request

from .analysing import AnalysisOptions

_Number = float | UnsetType


class Probabilities(Struct):
    """Cubeless and cumulative, for the side on roll."""

    win: float
    win_gammon: float
    win_backgammon: float
    lose_gammon: float
    lose_backgammon: float


class Play(Struct):
    """`id` is the full GNUBG ID of what follows, and `mwc` the chance to win the match."""

    move: str
    position: str
    id: str
    equity: float
    probabilities: Probabilities
    plies: int | UnsetType = UNSET
    mwc: _Number = UNSET
    loss: _Number = UNSET
    standard_error: _Number = UNSET


class Cube(Struct):
    no_double: float
    double_take: float
    double_pass: float
    double: bool
    take: bool
    beaver: bool
    too_good: bool
    action: str
    no_double_mwc: _Number = UNSET
    double_take_mwc: _Number = UNSET
    double_pass_mwc: _Number = UNSET


class Resignation(Struct):
    """Its equities are for the player who is offered it."""

    size: int
    accepted: float
    rejected: float
    accept: bool
    action: str


class Hint(Struct):
    """Equities are for the side on roll, per unit of the cube. A rollout has `trials` and standard errors."""

    id: str
    decision: Decision
    plies: int
    cubeful: bool
    equity: float
    probabilities: Probabilities
    request: Any = UNSET
    effort: str | UnsetType = UNSET
    mwc: _Number = UNSET
    confidence: _Number = UNSET
    plays: list[Play] | UnsetType = UNSET
    cube: Cube | UnsetType = UNSET
    resignation: Resignation | UnsetType = UNSET
    trials: int | UnsetType = UNSET
    standard_error: _Number = UNSET


class Scores(Struct):
    scores: list[Hint]
    request: Any = UNSET


class Error(Struct):
    error: str
    request: Any = UNSET


class Analysis(Struct):
    """Each match is as `barpoint analyse --json` prints it."""

    matches: list[dict[str, Any]]


@cache
def description() -> dict[str, Any]:
    types = Request, Hint, Scores, Error, Analysis
    references, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    request, hint, scores, error, analysis = references
    reasons = {
        "400": "The request makes no sense.",
        "403": "The call came from a web page that is not allowed.",
        "408": "The body took too long to arrive.",
        "413": "The request is too large, or too much work.",
        "503": "The queue is full, or the time limit has passed.",
    }
    refusals = {status: {"description": reason, **_json(error)} for status, reason in reasons.items()}
    replies = {"anyOf": [hint, scores, {"type": "array", "items": {"anyOf": [hint, scores, error]}}]}
    options = msgspec.json.schema(AnalysisOptions)["$defs"]["AnalysisOptions"]["properties"]
    file = {"type": "string", "format": "binary"}
    form = {"type": "object", "properties": {"file": file}, "required": ["file"]}
    uploads = {"application/octet-stream": {"schema": file}, "multipart/form-data": {"schema": form}}
    hinting = {
        "operationId": "hint",
        "summary": "The best plays or the cube action, for a request or for each of a list.",
        "requestBody": {"required": True, **_json({"anyOf": [request, {"type": "array", "items": request}]})},
        "responses": {"200": {"description": "A list has a reply or an error for each.", **_json(replies)}} | refusals,
    }
    analysing = {
        "operationId": "analyse",
        "summary": "The mistakes and ratings in a match file.",
        "parameters": [{"name": name, "in": "query", "schema": schema} for name, schema in options.items()],
        "requestBody": {"required": True, "content": uploads},
        "responses": {"200": {"description": "Every match in the file.", **_json(analysis)}} | refusals,
    }
    health = {
        "operationId": "health",
        "summary": "The version, the queues and the limits.",
        "responses": {"200": {"description": "The server is ready.", **_json({"type": "object"})}},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "barpoint", "version": version("barpoint")},
        "paths": {"/v1/hint": {"post": hinting}, "/v1/analyse": {"post": analysing}, "/v1/health": {"get": health}},
        "components": {"schemas": schemas},
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
