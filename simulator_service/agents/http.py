"""Posting to a deployed agent: no redirects, no cookies, and a bounded reply."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import aiohttp
import jiter
from pydantic_core import to_json
from yarl import URL

from service_kit.models.failures import retry_after
from service_kit.models.prompt import Overloaded
from service_kit.models.throttle import Throttle
from simulator_service.agents.text_agent import MAX_REPLY_BYTES, answering_within
from simulator_service.conversation import AgentFailed
from sparring.contract.errors import ModelFailed

# Under the idle limit of common servers, so that no request goes to a socket that is closing.
_KEEPALIVE_SECONDS = 1.5
_ATTEMPTS = 6
_MOST_AT_ONCE = 10_000
_JSON = {"content-type": "application/json", "accept": "application/json"}


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEPALIVE_SECONDS),
        # Every workspace shares the session.
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(total=None),
    )


class Poster:
    """Calls one URL. A 429 slows every conversation that shares it."""

    def __init__(self, session: aiohttp.ClientSession, url: URL, timeout: float) -> None:
        """`timeout` is for one request. The time that a 429 holds it back is not the agent's."""
        self._session = session
        self._url = url
        self._timeout = timeout
        self._throttle = Throttle(_MOST_AT_ONCE)

    async def post(self, body: object, headers: Mapping[str, str]) -> Any:
        reply = await self._patiently(to_json(body), headers)
        try:
            return jiter.from_json(reply, allow_inf_nan=False)
        except ValueError:
            what = "is not JSON" if reply.strip() else "was empty"
            raise AgentFailed(f"The agent's reply {what}.") from None

    async def _patiently(self, data: bytes, headers: Mapping[str, str]) -> bytes:
        """Only what got a 429 is sent again: the agent may have acted on anything else."""
        with suppress(ModelFailed):  # The throttle has given up.
            for _ in range(_ATTEMPTS):
                with suppress(Overloaded):
                    async with self._throttle.slot(None), answering_within(self._timeout):
                        return await self._attempt(data, headers)
        raise AgentFailed("The agent kept answering HTTP 429. Try a lower concurrency.")

    async def _attempt(self, data: bytes, headers: Mapping[str, str]) -> bytes:
        try:
            async with self._session.post(
                self._url, data=data, headers={**_JSON, **headers}, allow_redirects=False
            ) as response:
                _check_status(response)
                reply = b""
                while piece := await response.content.readany():
                    if len(reply := reply + piece) > MAX_REPLY_BYTES:
                        raise AgentFailed("The agent's reply is larger than 1 MB.")
                return reply
        except aiohttp.ClientSSLError:
            raise AgentFailed(f"The TLS handshake with {self._url.origin()} failed.") from None
        except aiohttp.ClientConnectorError as error:
            why = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
            raise AgentFailed(f"Cannot reach the agent at {self._url.origin()}: {why}.") from None
        except aiohttp.ClientError:
            raise AgentFailed("The agent's reply broke off.") from None


def _check_status(response: aiohttp.ClientResponse) -> None:
    """The body is left unread: an error page may echo the agent's credentials."""
    if response.status == 429:
        raise Overloaded(
            "The agent asks for fewer calls.", retry_after=retry_after(response.headers)
        )
    if response.status >= 300:
        redirect = ", and redirects are not followed" if response.status < 400 else ""
        raise AgentFailed(f"The agent answered HTTP {response.status}{redirect}.")
