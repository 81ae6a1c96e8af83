"""Prometheus metrics and OpenTelemetry traces. Both are off, and not loaded, until configured.

They hold names, outcomes, counts and times. An exception is never recorded, since its message
may quote the input.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

from service_kit.settings import Settings
from service_kit.usage import COUNTS
from sparring.v1.usage_pb2 import Usage

_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class _Metrics:
    def __init__(self) -> None:
        from prometheus_client import Counter, Histogram

        self.calls = Histogram(
            "sparring_call_seconds", "Calls served.", ["method", "outcome"], buckets=_SECONDS
        )
        self.usage = Counter(
            "sparring_model_usage", "Model calls, tokens and cents.", ["model", "unit"]
        )


_metrics: _Metrics | None = None
_tracer: Any = None


@contextmanager
def exporting(service: str, settings: Settings) -> Iterator[None]:
    global _metrics, _tracer
    with ExitStack() as stack:
        if settings.metrics_port is not None:
            from prometheus_client import start_http_server

            _metrics = _Metrics()
            server, _ = start_http_server(settings.metrics_port, settings.host)
            stack.callback(server.shutdown)
        if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT"):
            provider = _tracer_provider(service)
            _tracer = provider.get_tracer("sparring")
            stack.callback(provider.shutdown)
        yield


def count_call(method: str, outcome: str, seconds: float) -> None:
    if _metrics:
        _metrics.calls.labels(method, outcome).observe(seconds)


def count_usage(model: str, usage: Usage) -> None:
    if _metrics:
        for unit in (*COUNTS, "cost_cents"):
            _metrics.usage.labels(model, unit).inc(getattr(usage, unit))


def span(
    name: str, headers: Mapping[str, str] | None = None, **attributes: str
) -> AbstractContextManager[None]:
    """A span beneath the current one or, given `headers`, a server's span beneath its caller's."""
    return _span(name, headers, attributes) if _tracer else nullcontext()


def trace_headers() -> list[tuple[str, str]]:
    """What carries the current trace to another service."""
    carrier: dict[str, str] = {}
    if _tracer:
        _propagator().inject(carrier)
    return list(carrier.items())


@contextmanager
def _span(
    name: str, headers: Mapping[str, str] | None, attributes: Mapping[str, str]
) -> Iterator[None]:
    from opentelemetry.trace import SpanKind, StatusCode

    with _tracer.start_as_current_span(
        name,
        context=None if headers is None else _propagator().extract(headers),
        kind=SpanKind.CLIENT if headers is None else SpanKind.SERVER,
        attributes=attributes,
        record_exception=False,
        set_status_on_exception=False,
    ) as current:
        try:
            yield
        except Exception as error:
            current.set_status(StatusCode.ERROR, type(error).__name__)
            raise


def _propagator() -> Any:
    # Trace context alone: baggage is the caller's free text.
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    return TraceContextTextMapPropagator()


def _tracer_provider(service: str) -> Any:
    """It is not made the global provider, so no library can add spans of its own."""
    from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": f"sparring-{service}"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider
