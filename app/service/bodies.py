"""Reads the body of a request, within limits of size and time."""

import asyncio

from aiohttp import BodyPartReader, web

from barpoint.engine.errors import InputError

from .limits import LARGEST_UPLOAD, UPLOAD_SECONDS, TooMuch


async def read_body(request: web.Request, most_bytes: int) -> bytes:
    _check_size(request.content_length or 0, most_bytes)
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            return await request.clone(client_max_size=most_bytes).read()
    except web.HTTPRequestEntityTooLarge:
        raise _too_large(most_bytes) from None
    except TimeoutError:
        raise web.HTTPRequestTimeout from None


async def read_upload(request: web.Request) -> tuple[str, bytes]:
    """The file's name and content, from a form or as the whole body."""
    if request.content_type != "multipart/form-data":
        return "upload", await read_body(request, LARGEST_UPLOAD)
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
    return TooMuch(f"the body is larger than the limit of {most_bytes / 10**6:g} MB")
