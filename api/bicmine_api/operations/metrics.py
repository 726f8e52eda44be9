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
            groups = {
                (q, s): rest for q, s, *rest in session.execute(facts.group_by("queue", "state"))
            }
            alive = live_workers(session)
            stored = session.scalar(select(func.sum(StoredFile.size))) or 0

        jobs = GaugeMetricFamily("bicmine_jobs", "Jobs kept.", labels=["queue", "state"])
        workers = GaugeMetricFamily("bicmine_workers", "Live workers.", labels=["queue"])
        waits = GaugeMetricFamily(
            "bicmine_longest_wait_seconds", "Age of the oldest queued job.", labels=["queue"]
        )
        moment = now()
        for queue in QUEUES:
            for state in get_args(JobState):
                jobs.add_metric([queue, state], groups.get((queue, state), [0])[0])
            workers.add_metric([queue], sum(queue in worker.queues for worker in alive))
            oldest = groups.get((queue, "queued"), [0, moment])[1]
            waits.add_metric([queue], (moment - oldest).total_seconds())
        yield from (jobs, workers, waits)
        yield GaugeMetricFamily("bicmine_stored_bytes", "Size of stored files.", float(stored))
