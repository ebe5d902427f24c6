"""Metrics as Prometheus's text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from protoagent.host.metrics import Metric

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4


@dataclass(frozen=True)
class _Collector:
    metrics: Iterable[Metric]

    def collect(self) -> Iterator[CounterMetricFamily | GaugeMetricFamily]:
        for metric in self.metrics:
            kind = CounterMetricFamily if metric.counter else GaugeMetricFamily
            family = kind(f"protoagent_{metric.name}", metric.help, labels=metric.labels)
            for labels, value in metric.series():
                family.add_metric(labels, value)
            yield family


def render(metrics: Iterable[Metric]) -> bytes:
    return generate_latest(_Collector(metrics))


def render_process() -> bytes:
    return generate_latest(PROCESS_COLLECTOR)
