"""The tables behind runs. Their indexes are in the migration."""

import sqlalchemy as sa

_metadata = sa.MetaData()

runs = sa.Table(
    "runs",
    _metadata,
    sa.Column("id", sa.Text, primary_key=True),  # Sorts by the time of creation.
    sa.Column("workspace", sa.Text),
    sa.Column("scenario_id", sa.Text),
    sa.Column("target_id", sa.Text),
    sa.Column("person", sa.Text),  # Whose assessment it is. Null for an agent's run.
    sa.Column("request_key", sa.Text),
    sa.Column("request_digest", sa.Text),
    sa.Column("status", sa.Integer),
    sa.Column("verdict", sa.Integer),
    sa.Column("attempt", sa.Integer),  # Only the work that carries this number may write.
    sa.Column("owed_by", sa.Text),  # The replica that has yet to queue the attempt, or to play it.
    sa.Column("revision", sa.Integer),
    sa.Column("summary", sa.LargeBinary),  # The `Run` as a list shows it.
    sa.Column("run", sa.LargeBinary),
    sa.Column("scenario", sa.LargeBinary),  # Whole, with what is hidden.
)

replies = sa.Table(
    "run_replies",
    _metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Text),  # Deleting that run deletes the reply.
    sa.Column("reply", sa.LargeBinary),
)

replicas = sa.Table(
    "replicas",
    _metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("beats", sa.BigInteger),
)
