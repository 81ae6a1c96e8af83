"""JSON logs on standard error. They hold ids, counts and codes: never what anyone said."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, Processor

from service_kit.context import current_call


def configure_logs(service: str, level: str) -> None:
    def add_context(_logger: object, _method: str, event: EventDict) -> EventDict:
        event["service"] = service
        if request_id := current_call().request_id:
            event["request_id"] = request_id
        return event

    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        add_context,
        _describe_exception,
    ]
    render = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*processors, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )

    # Libraries log whole requests at their lower levels, so those stay off whatever ours is.
    libraries = logging.StreamHandler()
    libraries.setLevel(logging.ERROR if level == "error" else logging.WARNING)
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(foreign_pre_chain=processors, processor=render)
    )
    logging.basicConfig(handlers=[libraries], force=True)


def _describe_exception(_logger: object, _method: str, event: EventDict) -> EventDict:
    """Keep an exception's type and frames. Its message may quote the input that caused it."""
    if not (info := event.pop("exc_info", None)):
        return event
    error = info[1] if isinstance(info, tuple) else sys.exception() if info is True else info
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if error is not None:
        frames = traceback.extract_tb(error.__traceback__)
        event["exception"] = type(error).__name__
        event["frames"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event
