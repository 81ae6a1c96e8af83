"""Agents, their versions, and saved suites."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    for name in ("agents", "suites"):
        op.create_table(
            name,
            sa.Column("workspace", sa.Text, primary_key=True),
            sa.Column("id", sa.Text, primary_key=True),
            sa.Column("body", sa.LargeBinary, nullable=False),
        )
    op.create_table(
        "agent_versions",
        sa.Column("workspace", sa.Text, primary_key=True),
        sa.Column("agent_id", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["workspace", "agent_id"], ["agents.workspace", "agents.id"], ondelete="CASCADE"
        ),
    )
