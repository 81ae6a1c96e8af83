"""Per-workspace rate limits: in memory, or in Redis across replicas."""

import time

import limits
from limits.aio.storage import MemoryStorage, RedisStorage
from limits.aio.strategies import FixedWindowRateLimiter
from limits.errors import StorageError

from service_kit.settings import UNLIMITED, Settings
from sparring.contract.errors import RateLimited, Unavailable
from sparring.contract.to_json import enum_names
from sparring.v1.access_pb2 import Bucket

_REDIS_TIMEOUT_SECONDS = 2.0


class Rates:
    def __init__(self, settings: Settings) -> None:
        self._limits = {
            bucket: (name, limits.parse(rate))
            for bucket, name in enum_names(Bucket.DESCRIPTOR).items()
            if bucket and settings.rate_limits
            if (rate := getattr(settings, f"rate_{name}")) != UNLIMITED
        }
        self._limiter = FixedWindowRateLimiter(
            RedisStorage(
                f"async+{settings.redis_url.get_secret_value()}",
                wrap_exceptions=True,
                connect_timeout=_REDIS_TIMEOUT_SECONDS,
                stream_timeout=_REDIS_TIMEOUT_SECONDS,
            )
            if settings.redis_url
            else MemoryStorage()
        )

    async def count(self, bucket: int, workspace: str) -> None:
        """Count one call, or raise `RateLimited`. Without Redis, no call is let through."""
        if bucket not in self._limits:
            return
        name, limit = self._limits[bucket]
        try:
            if await self._limiter.hit(limit, name, workspace):
                return
            window = await self._limiter.get_window_stats(limit, name, workspace)
        except StorageError as error:
            message = "Redis, which holds the rate limits, cannot be reached."
            raise Unavailable(message, retry_after=1) from error
        raise RateLimited(
            f"This workspace is over its {name} limit of {limit}.",
            retry_after=max(window.reset_time - time.time(), 0.1),
        )
