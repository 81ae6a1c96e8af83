"""The settings for runs."""

from pydantic import Field

from service_kit.settings import Settings


class RunSettings(Settings):
    run_seconds: float = Field(900, gt=0)
    """One conversation's time budget. Waiting in the queue and scoring do not count."""
    run_concurrency: int = Field(100, gt=0)
    """Runs that one replica plays at once. One workspace gets at most half of them."""
    judge_patience_seconds: float = Field(60, ge=0)
    """How long a finished conversation waits for a judge that is down."""
    replica_timeout_seconds: float = Field(15, gt=0)
    """A replica that is silent this long is taken for dead, and its runs begin again."""
    recordings_url: str | None = None
    """Any fsspec URL. Absent means a folder in the home folder."""

    @property
    def runs_per_workspace(self) -> int:
        return max(1, self.run_concurrency // 2)
