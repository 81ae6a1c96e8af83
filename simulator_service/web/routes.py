"""Serves the studio's files. They hold no data, so they need no key."""

import mimetypes
from pathlib import Path
from typing import Any

from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "media-src blob:",  # A recording is fetched with the key, then played from memory.
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # The browser itself then refuses to turn any string into markup or code.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",  # Revalidated, so that an upgrade never mixes old and new modules.
}


class _Files(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(_HEADERS)
        return response


def studio_routes() -> list[BaseRoute]:
    # A machine's own table may call it plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    files = _Files(directory=Path(__file__).with_name("static"), html=True)
    return [Route("/", files, methods=["GET"]), Mount("/studio", files)]
