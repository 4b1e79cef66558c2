"""The OpenAPI description. It is made from the types that requests are read as, and replies written as."""

from functools import cache
from importlib.metadata import version
from typing import Any, TypedDict

import msgspec

from barpoint.analysis.rollouts.output import RolloutReply
from barpoint.protocol.output.replies import ErrorReply, HintReply, ScoresReply
from barpoint.protocol.pipe.requests import Request

from .analysing import AnalysisOptions


class AnalysisReply(TypedDict):
    """Each match is as `barpoint analyse --json` prints it."""

    matches: list[dict[str, Any]]


@cache
def description() -> dict[str, Any]:
    types = Request, HintReply, RolloutReply, ScoresReply, ErrorReply, AnalysisReply
    references, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    request, *answers, error, analysis = references
    reasons = {
        "400": "The request makes no sense.",
        "403": "The call came from a web page that is not allowed.",
        "408": "The body took too long to arrive.",
        "413": "The request is too large, or too much work.",
        "503": "The queue is full, or the time limit has passed.",
    }
    refusals = {status: {"description": reason, **_json(error)} for status, reason in reasons.items()}
    replies = {"anyOf": [*answers, {"type": "array", "items": {"anyOf": [*answers, error]}}]}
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
