"""Call records, and what they are searched and reported by."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "calls",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *_required(workspace=sa.Text, id=sa.Text, agent=sa.Text),
        *_required(started_at=sa.BigInteger, created_at=sa.BigInteger),
        *_required(verdict=sa.Integer, review_state=sa.Integer, overridden=sa.Boolean),
        sa.Index("calls_by_id", "workspace", "id", unique=True),
        sa.Index("calls_by_age", "created_at"),
        sa.Index("calls_by_start", "workspace", "started_at", "key"),
        *(
            sa.Index(f"calls_by_{column}", "workspace", column, "started_at", "key")
            for column in ("agent", "verdict", "review_state", "overridden")
        ),
    )
    op.create_table("call_records", _of_a_call(), *_required(record=sa.LargeBinary))
    op.create_table(
        "call_labels",
        _of_a_call(),
        sa.Column("name", sa.Text, primary_key=True),
        *_required(value=sa.Text, workspace=sa.Text, started_at=sa.BigInteger),
        sa.Index("call_labels_by_value", "workspace", "name", "value", "started_at", "call"),
    )
    reported = ("call", "is_total", "points", "passed", "undecided")
    op.create_table(
        "call_results",
        _of_a_call(),
        sa.Column("fingerprint", sa.Text, primary_key=True),
        sa.Column("points", sa.Double),
        *_required(is_total=sa.Boolean, passed=sa.Integer, undecided=sa.Integer),
        *_required(workspace=sa.Text, agent=sa.Text, day=sa.Integer),
        sa.Index("call_results_by_agent", "workspace", "agent", "fingerprint", *reported),
        sa.Index("call_results_by_day", "workspace", "fingerprint", "day", *reported),
    )
    op.create_table(
        "call_claims",
        sa.Column("name", sa.Text, primary_key=True),
        *_required(holder=sa.Text, expires_at=sa.BigInteger),
    )


def _required(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


def _of_a_call() -> sa.Column[int]:
    parent = sa.ForeignKey("calls.key", ondelete="CASCADE")
    key = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    return sa.Column("call", key, parent, primary_key=True)
