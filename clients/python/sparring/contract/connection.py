"""How a caller reaches a service: addresses, channel options and header names."""

import ipaddress
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import grpc

from sparring.contract.errors import Invalid, quoted

REQUEST_ID_HEADER = "x-request-id"
WORKSPACE_HEADER = "x-sparring-workspace"
MAX_REQUEST_BYTES = 16 * 2**20
_MAX_RESPONSE_BYTES = 256 * 2**20
KEEPALIVE_MS = 30_000
_TLS_BY_SCHEME = {"grpc": False, "http": False, "grpcs": True, "https": True}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True, slots=True)
class Address:
    """A service's gRPC port."""

    host: str
    port: int
    tls: bool

    @classmethod
    def parse(cls, url: str) -> Self:
        """Read `grpcs://host:port`, `grpc://host:port`, or `host:port`: TLS unless loopback."""
        try:
            parts = urlsplit(url if "://" in url else f"//{url}")
            if not parts.hostname:
                raise ValueError
            tls = _TLS_BY_SCHEME[parts.scheme] if parts.scheme else not is_loopback(parts.hostname)
            return cls(parts.hostname, parts.port or (443 if tls else 80), tls)
        except (KeyError, ValueError):
            raise Invalid(f"{quoted(url)} is not an address like grpc://127.0.0.1:50051") from None

    def __str__(self) -> str:
        return f"{'grpcs' if self.tls else 'grpc'}://{host_and_port(self.host, self.port)}"

    def channel(self) -> grpc.Channel:
        channel: grpc.Channel = self._open(grpc)
        return channel

    def async_channel(self) -> grpc.aio.Channel:
        channel: grpc.aio.Channel = self._open(grpc.aio)
        return channel

    def _open(self, api: Any) -> Any:
        target = host_and_port(self.host, self.port)
        options = [
            ("grpc.max_receive_message_length", _MAX_RESPONSE_BYTES),
            ("grpc.enable_http_proxy", not is_loopback(self.host)),
            # By default a service that is back is not tried again for up to two minutes.
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 1000),
            # A long call learns this way that its server has frozen or vanished.
            ("grpc.keepalive_time_ms", KEEPALIVE_MS),
        ]
        if self.tls:
            return api.secure_channel(target, grpc.ssl_channel_credentials(), options)
        return api.insecure_channel(target, options)
