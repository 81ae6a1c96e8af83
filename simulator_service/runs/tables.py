"""The tables behind runs. Their indexes are in the migration."""

import sqlalchemy as sa

from service_kit.storage.columns import Digest, Erasable

_metadata = sa.MetaData()

runs = sa.Table(
    "runs",
    _metadata,
    sa.Column("id", sa.Text, primary_key=True),  # Sorts by the time of creation.
    sa.Column("workspace", sa.Text),
    sa.Column("scenario_id", Digest),
    sa.Column("target_id", Digest),
    sa.Column("person", Digest),  # Whose assessment it is. Null for an agent's run.
    sa.Column("request_key", sa.Text),
    sa.Column("request_digest", sa.Text),
    sa.Column("status", sa.Integer),
    sa.Column("verdict", sa.Integer),
    sa.Column("attempt", sa.Integer),  # Only the work that carries this number may write.
    # The replica that has yet to queue the attempt, or to play it. Empty once the queue has it,
    # and null when there is nothing for a replica to do.
    sa.Column("owed_by", sa.Text),
    sa.Column("revision", sa.Integer),
    sa.Column("summary", Erasable),  # The `Run` as a list shows it.
    sa.Column("run", Erasable),
    sa.Column("scenario", Erasable),  # Whole, with what is hidden.
)

replies = sa.Table(
    "run_replies",
    _metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Text),  # Deleting that run deletes the reply.
    sa.Column("reply", Erasable),
)

replicas = sa.Table(
    "replicas",
    _metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("beats", sa.BigInteger),
)
