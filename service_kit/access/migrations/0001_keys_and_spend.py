"""Keys, and each workspace's daily spend."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("workspace", "name", "role", "scopes")
        ),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True)),
    )
    counts = (
        "model_calls",
        "input_tokens",
        "output_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
    )
    op.create_table(
        "spend",
        *(
            sa.Column(name, sa.Text, primary_key=True)
            for name in ("workspace", "day", "service", "model")
        ),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in counts),
        sa.Column("cost_cents", sa.Double),
    )
