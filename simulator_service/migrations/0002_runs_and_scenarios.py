"""Runs, their recorded replies, the replicas that play them, and saved scenarios."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "saved_scenarios",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("workspace", "id")),
        sa.Column("scenario", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("workspace", "scenario_id", "target_id", "request_digest")
        ),
        *(sa.Column(name, sa.Text) for name in ("person", "request_key", "owed_by")),
        *(
            sa.Column(name, sa.Integer, nullable=False)
            for name in ("status", "verdict", "attempt", "revision")
        ),
        *(
            sa.Column(name, sa.LargeBinary, nullable=False)
            for name in ("summary", "run", "scenario")
        ),
    )
    op.create_index("runs_by_workspace", "runs", ["workspace", "id", "person"])
    for column in ("status", "scenario_id", "target_id"):
        op.create_index(f"runs_by_{column}", "runs", ["workspace", column, "id"])
    op.create_index(
        "runs_by_person", "runs", ["workspace", "person", "scenario_id", "id", "verdict"]
    )
    op.create_index("runs_by_request", "runs", ["request_key"], unique=True)
    op.create_index("runs_owed", "runs", ["owed_by"])

    op.create_table(
        "run_replies",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column(
            "run_id",
            sa.Text,
            sa.ForeignKey("runs.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("reply", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "replicas",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("beats", sa.BigInteger, nullable=False),
    )
