"""The page's server on a free port, in a thread, and a client for it."""

import asyncio
import http.client
import json
import threading
from contextlib import contextmanager
from typing import NamedTuple

from aiohttp import web


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Client(NamedTuple):
    port: int

    def get(self, path, headers=None):
        return self._request("GET", path, None, headers or {})

    def post(self, path, value=None, data=None, headers=None):
        """With `value` as JSON, unless there is `data`."""
        if data is None:
            data, headers = json.dumps(value), {"Content-Type": "application/json"} | (headers or {})
        return self._request("POST", path, data, headers or {})

    def job(self, **request):
        """The last update of one of Study's jobs."""
        return json.loads(self.post("/api/study/job", request).text.splitlines()[-1])

    def _request(self, method, path, body, headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())
        finally:
            connection.close()


@contextmanager
def serving(runner):
    loop = asyncio.new_event_loop()
    (thread := threading.Thread(target=loop.run_forever)).start()

    def wait_for(work):
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    try:
        wait_for(runner.setup())
        wait_for(web.TCPSite(runner, "127.0.0.1", 0).start())
        yield Client(runner.addresses[0][1])
    finally:
        wait_for(runner.cleanup())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
