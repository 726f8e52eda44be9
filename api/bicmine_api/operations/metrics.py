"""Prometheus metrics. They are totals: none names a project, a file or a job."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from bicmine_store.broker import QUEUES
from bicmine_store.models import Job, JobState, StoredFile, now
from bicmine_store.store import Store
from bicmine_store.workers import live_workers


class Metrics(Collector):
    """Requests are counted by this process. The rest is read from the database when asked for."""

    def __init__(self, store: Store) -> None:
        self.store, self.registry = store, CollectorRegistry()
        self.requests = Histogram(
            "bicmine_request_seconds",
            "Time to answer a request.",
            ["method", "route", "status"],
            registry=self.registry,
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        with self.store.session() as session:
            facts = select(Job.queue, Job.state, func.count(), func.min(Job.created_at))
            groups = session.execute(facts.group_by(Job.queue, Job.state)).all()
            alive = live_workers(session)
            stored = session.scalar(select(func.sum(StoredFile.size))) or 0

        jobs = GaugeMetricFamily("bicmine_jobs", "Jobs kept.", labels=["queue", "state"])
        workers = GaugeMetricFamily("bicmine_workers", "Live workers.", labels=["queue"])
        waits = GaugeMetricFamily(
            "bicmine_longest_wait_seconds", "Age of the oldest queued job.", labels=["queue"]
        )
        moment = now()
        counts = {(queue, state): count for queue, state, count, _ in groups}
        oldest = {queue: created for queue, state, _, created in groups if state == "queued"}
        for queue in QUEUES:
            for state in get_args(JobState):
                jobs.add_metric([queue, state], counts.get((queue, state), 0))
            workers.add_metric([queue], sum(queue in worker.queues for worker in alive))
            waits.add_metric([queue], (moment - oldest.get(queue, moment)).total_seconds())
        yield from (jobs, workers, waits)
        yield GaugeMetricFamily("bicmine_stored_bytes", "Size of stored files.", float(stored))
