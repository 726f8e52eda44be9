"""The broker only wakes workers. A message names no job, so losing or repeating one is harmless."""

import logging
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from bicmine_store.settings import Settings

QUEUES = ("cpu", "gpu", "mpi")
RUN_JOBS = "bicmine.run_jobs"

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.url = settings.broker_url or f"sqla+sqlite:///{settings.home / 'broker.sqlite'}"
        self._embedded = settings.broker_url is None
        self._sender = ThreadPoolExecutor(1, thread_name_prefix="broker")

    @cached_property
    def celery(self) -> Any:
        from celery import Celery

        app = Celery("bicmine", broker=self.url, set_as_current=False)
        app.conf.update(
            task_ignore_result=True,
            task_publish_retry_policy={"max_retries": 1},
            # A busy worker must not hold a message that an idle one could act on.
            task_acks_late=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
        )
        if self._embedded:
            from kombu.transport.sqlalchemy import Transport

            # As a transport option, this would be passed on to create_engine, which refuses it.
            Transport.polling_interval = 0.1
        return app

    def wake(self, queue: str) -> None:
        """Send without waiting. If the broker is down, the sweep sends again later."""
        self._sender.submit(self._send, queue)

    def prepare(self) -> None:
        """Make the embedded broker's tables and queues, before several processes race to."""
        if self._embedded:
            with self.celery.connection() as connection:
                for queue in QUEUES:
                    connection.default_channel.queue_declare(queue)

    def sweep(self) -> None:
        """The embedded broker only marks the messages that were consumed."""
        if self._embedded:
            with self.celery.connection() as connection:
                channel = connection.default_channel
                channel.session.query(channel.message_cls).filter_by(visible=False).delete()
                channel.session.commit()

    def _send(self, queue: str) -> None:
        try:
            self.celery.send_task(RUN_JOBS, queue=queue)
        except Exception as error:
            log.warning("could not wake the %s queue: %s", queue, error)
