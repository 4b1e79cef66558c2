"""The HTTP application: whom it answers, how it reports errors, and how it listens. Routes are mounted on it."""

import asyncio
import gc
import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from barpoint.engine.errors import BarpointError

from .lanes import Busy
from .limits import TooMuch

# The fields with which the reply to a request begins, even if it is an error.
ECHO = web.RequestKey("echo", dict)

_IDLE_SECONDS, _BACKLOG = 75, 1024


@dataclass(frozen=True)
class Access:
    """Any page that the user has open could otherwise keep the machine busy, or read the library."""

    origins: Collection[str] = ()  # of other sites' pages that may call
    # If there are any, no other name is answered. Only then can a page that has the server's own origin be trusted.
    host_names: Collection[str] = ()

    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        origin = request.headers.get("Origin")
        if self.host_names and request.host.lower().partition(":")[0] not in self.host_names:
            return web.json_response(
                {"error": f"the server answers only to {' and '.join(self.host_names)}"}, status=400
            )
        if origin is None or (self.host_names and origin == f"http://{request.host}"):
            return await _with_errors_as_json(request, handler)
        if not {allowed.rstrip("/").lower() for allowed in self.origins} & {origin.lower(), "*"}:
            remedy = "" if self.host_names else " unless the server is started with their --origin"
            reason = f"calls from other sites' pages are refused{remedy}"
            return web.json_response({"error": reason}, status=403)
        is_preflight = request.method == "OPTIONS"
        response = web.Response(status=204) if is_preflight else await _with_errors_as_json(request, handler)
        response.headers.update(
            {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Headers": "Content-Type", "Vary": "Origin"}
        )
        return response


def make_runner(
    access: Access, mounts: Iterable[Callable[[web.Application], None]], grace_seconds: float = 2
) -> web.AppRunner:
    """When it is stopped, calls that are at work get `grace_seconds` to finish."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        return await access.guard(request, handler)

    app = web.Application(middlewares=[guard])
    for mount in mounts:
        mount(app)
    # Cancelling the handler of a client that has gone is what stops its work.
    return web.AppRunner(
        app,
        handler_cancellation=True,
        auto_decompress=False,
        access_log=None,
        shutdown_timeout=grace_seconds,
        keepalive_timeout=_IDLE_SECONDS,
    )


async def listen(runner: web.AppRunner, host: str, port: int, on_ready: Callable[[str], object]) -> None:
    """Serves until it is cancelled. `on_ready` gets the server's address."""
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, backlog=_BACKLOG).start()
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", error)
            raise BarpointError(f"cannot listen on {host}:{port} ({reason}); choose another with --port") from error
        # Without this, the collector walks all of torch's objects every few batches.
        gc.freeze()
        on_ready(f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}")
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()


def report_failure(request: web.Request, error: Exception) -> str:
    """Logs an error that is barpoint's own, and returns what to tell the client."""
    logging.getLogger(__name__).error("%s failed", request.path, exc_info=error)
    return "barpoint failed; the server's log says why"


async def _with_errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    headers: dict[str, str]
    try:
        return await handler(request)
    except (BarpointError, HttpProcessingError, web.RequestPayloadError) as error:
        status, message, headers = 400, str(error), {}
    except TooMuch as error:
        status, message, headers = 413, str(error), {}
    except Busy:
        status, message, headers = 503, "the queue is full; try again shortly", {"Retry-After": "1"}
    except TimeoutError:
        status, message, headers = 503, "the answer was not ready within the server's time limit", {}
    except web.HTTPException as error:
        allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
        pointer = "; see /v1/openapi.json" if error.status in (404, 405) else ""
        status, message, headers = error.status, error.reason + pointer, allowed
    except Exception as error:
        status, message, headers = 500, report_failure(request, error), {}
    return web.json_response(request.get(ECHO, {}) | {"error": message}, status=status, headers=headers)
