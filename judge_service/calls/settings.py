"""The settings for call records."""

from pydantic import Field

from service_kit.settings import StoreSettings


class CallSettings(StoreSettings):
    call_retention_days: float | None = Field(None, gt=0, le=36_500)
    """A call is erased this long after it was stored. By default, never."""
