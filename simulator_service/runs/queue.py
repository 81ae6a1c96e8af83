"""The durable queue that replicas share, on DBOS. Its tables hold ids alone.

DBOS takes over a second to import and its calls block, so all of this is used from threads.
"""

import logging
import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import closing

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

from simulator_service.runs.settings import RunSettings
from simulator_service.runs.store import Attempt
from sparring.contract.errors import Unavailable

Step = Callable[[Attempt], None]

_QUEUE = "runs"
# By default DBOS makes a version from the source, and any upgrade would strand the queued runs.
_VERSION = "1"
_POLL_SECONDS = 0.25


class Queue:
    def __init__(self, settings: RunSettings, replica: str, converse: Step, score: Step) -> None:
        steps = [DBOS.step(name="converse")(converse), DBOS.step(name="score")(score)]

        @DBOS.workflow(name="play")
        def play(run_id: str, number: int) -> None:
            for step in steps:
                step(Attempt(run_id, number))

        self._play = play
        self._closing = False
        url = sa.make_url(settings.database_url_for("queue"))
        # Given a handler, DBOS adds none of its own, and its lines go through our log.
        logging.getLogger("dbos").addHandler(logging.NullHandler())
        DBOS(
            config={
                "name": "sparring",
                **(_sqlite(url) if url.get_backend_name() == "sqlite" else self._postgres(url)),
                "application_version": _VERSION,
                "executor_id": replica,
                "serializer": DBOSPortableJSONSerializer(),
                "use_listen_notify": False,
                "log_level": "ERROR",
            }
        )
        try:
            DBOS.launch()
            # Each workspace is a partition, and DBOS gives free places to partitions at random.
            DBOS.register_queue(
                _QUEUE,
                worker_concurrency=settings.run_concurrency,
                partition_worker_concurrency=settings.runs_per_workspace,
                polling_interval_sec=_POLL_SECONDS,
                on_conflict="always_update",
            )
        except Exception:
            self.close()
            raise

    def put(self, workspaces: Mapping[Attempt, str]) -> None:
        """Putting one attempt twice queues it once."""
        for attempt, workspace in workspaces.items():
            with SetWorkflowID(_name(attempt)), SetEnqueueOptions(queue_partition_key=workspace):
                DBOS.enqueue_workflow(_QUEUE, self._play, *attempt)
        DBOS.wake_queue(_QUEUE)

    def taken(self) -> dict[Attempt, str | None]:
        """The attempts that have left the queue, each with its replica, or None once it is over."""
        statuses = ["PENDING", "SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        workflows = DBOS.list_workflows(
            name="play", status=statuses, load_input=False, load_output=False, limit=5000
        )
        return {
            _attempt(each.workflow_id): each.executor_id if each.status == "PENDING" else None
            for each in workflows
        }

    def forget(self, attempts: Collection[Attempt]) -> None:
        DBOS.delete_workflows([_name(attempt) for attempt in attempts])

    def close(self, seconds: int = 0) -> None:
        """Take no more work, and give what is under way this long to finish."""
        self._closing = True
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds)

    def _postgres(self, url: sa.URL) -> DBOSConfig:
        engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_size=8,
            max_overflow=0,
            pool_pre_ping=True,
            connect_args={"connect_timeout": 5},
        )

        # DBOS retries a lost connection for ever, on threads that keep the process from exiting.
        @sa.event.listens_for(engine, "handle_error")
        def give_up(_context: object) -> None:
            if self._closing:
                raise Unavailable("The queue is closed.")

        return {
            "system_database_url": url.set(drivername="postgresql").render_as_string(),
            "system_database_engine": engine,
        }


def _name(attempt: Attempt) -> str:
    return f"{attempt.run_id}.{attempt.number}"


def _attempt(name: str) -> Attempt:
    run_id, _, number = name.partition(".")
    return Attempt(run_id, int(number))


def _sqlite(url: sa.URL) -> DBOSConfig:
    with closing(sqlite3.connect(url.database or "", timeout=30)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")  # DBOS does not, and is slower without it.
    return {"system_database_url": url.render_as_string()}
