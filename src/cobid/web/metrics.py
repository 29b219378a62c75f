"""Prometheus metrics. Labels hold routes, never a user's text."""

from collections.abc import Callable
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self, gauges: dict[tuple[str, str], Callable[[], float]]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("cobid_requests", "Requests answered", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "cobid_request_seconds", "Time to answer", ["route"], buckets=_SECONDS, registry=registry
        )
        for (name, meaning), read in gauges.items():
            Gauge(name, meaning, registry=registry).set_function(read)

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            start, status = perf_counter(), 500

            async def send_noting(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                await app(scope, receive, send_noting)
            finally:
                if scope["type"] == "http":
                    route = getattr(scope.get("route"), "path", "other")
                    self._requests.labels(route, status).inc()
                    self._seconds.labels(route).observe(perf_counter() - start)

        return measured
