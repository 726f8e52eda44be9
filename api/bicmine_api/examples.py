"""The examples of the OpenAPI document. A test holds each to its schema."""

from typing import Any

_DATASET, _JOB = "17a8f3c2d4e5b60019c4e2a7b3d58f10", "17a8f3c9a1b2c3004f7d0e6a92c1b834"
_BATCH, _OTHER = "17a8f3d05c6d7e00a3b1f0c85e2d9476", "17a8f3e17b8c9d00c2e5a40f6d1b7398"
_START, _END = "2026-03-02T01:30:00Z", "2026-03-02T01:30:07Z"

_LABELS = {"tags": ["nightly"], "external_reference": "RUN-0042"}
_TEMPLATE = {"algorithm": "ccs", "parameters": {"threshold": 0.8}}
_JOB_REQUEST = {"dataset_id": _DATASET, **_TEMPLATE, **_LABELS}
_GRID = {"dataset_ids": [_DATASET], "algorithm": "ccs", "grid": {"threshold": [0.7, 0.8]}}
_BATCHES = {"grid": _GRID | _LABELS, "list": {"jobs": [_JOB_REQUEST]}}
_BIBIT = {"algorithm": "bibit", "parameters": {"z_score": 1.5, "min_samples": 5}}
_JOBS = {"ccs": _JOB_REQUEST, "bibit": {"dataset_id": _DATASET, **_BIBIT}}
_TIMES = {"name": "Every night", "cron": "30 2 * * *", "time_zone": "Europe/Berlin"}
_SCHEDULE = _TIMES | {"tag": "nightly", "job": _TEMPLATE}
_WEBHOOK = {"url": "https://lims.example.org/hooks/bicmine", "events": ["job.succeeded"]}

REQUESTS: dict[str, dict[str, Any]] = {
    "change_dataset": {"tags": {"tags": ["nightly"]}},
    "preview_job": {"ccs": _TEMPLATE, "bibit": _BIBIT},
    "change_library": {"default": {"default": True}},
    "submit_job": _JOBS,
    "dry_run_job": _JOBS,
    "add_enrichment": {"library": {"library_ids": [_OTHER]}},
    "submit_batch": _BATCHES,
    "dry_run_batch": _BATCHES,
    "create_schedule": {"nightly": _SCHEDULE},
    "replace_schedule": {"nightly": _SCHEDULE},
    "create_webhook": {"jobs": _WEBHOOK},
    "create_key": {"reader": {"name": "Dashboard", "rights": "read"}},
}
"""Named JSON bodies, by operation."""

_MADE = {"id": _OTHER, "created_at": _START}
_SHAPE = {"n_genes": 12_625, "n_samples": 128}
_SOURCE = {"name": "expression.tsv", "options": {}, "side_files": {}}
_DATASET_ITEM = (
    _MADE | _SHAPE | _LABELS | {"id": _DATASET, "name": "expression.tsv", "source": _SOURCE}
)
_COUNTS = {"queued": 0, "running": 0, "succeeded": 1, "failed": 0, "cancelled": 0}
_ENDED = _MADE | _LABELS | {"state": "succeeded", "finished_at": _END}
_BATCH_ITEM = _ENDED | {"id": _BATCH, "counts": _COUNTS}
_OUTCOME = {"algorithm": "ccs", "dataset_id": _DATASET, "found": 14, "error": None}
_MESSAGE = {
    "type": "job.succeeded",
    "timestamp": _END,
    "data": {"id": _JOB, "state": "succeeded", "batch_id": None, **_LABELS, **_OUTCOME},
}
_KEY = _MADE | {"name": "Dashboard", "start": "bm_examp", "rights": "read", "state": "valid"}
_KEY_OUT = _KEY | {"expires_at": None, "revoked_at": None}
_TERM = {"library": "hallmark", "term": "E2F_TARGETS", "overlap": 2, "fold": 41.5}
_TESTED_TERM = _TERM | {"p_value": 5.8e-4, "fdr": 0.029}
_MEMBERS = {"genes": ["MCM2", "PCNA"], "samples": ["01005", "01010", "03002"]}
_BICLUSTER = {"rank": 1, "n_genes": 2, "n_samples": 3, **_MEMBERS, "enrichment": [_TESTED_TERM]}
_PREVIEW = {"transform": "none", "stages": [], "n_genes": 12_625}

ANSWERS: dict[str, dict[str, Any]] = {
    "DatasetItem": _DATASET_ITEM,
    "DatasetOut": _DATASET_ITEM | {"report": {"format": "tsv", **_SHAPE}, "sample_sheet": None},
    "Preview": _PREVIEW,
    "LibraryOut": {
        **_MADE,
        "name": "hallmark",
        "n_terms": 50,
        "n_genes": 4384,
        "digest": 2 * _OTHER,
        "default": True,
        "site_wide": False,
    },
    "JobOut": {
        **_ENDED,
        **_OUTCOME,
        "id": _JOB,
        "parameters": {"threshold": 0.8},
        "progress": {"stage": None, "fraction": 1},
        "waiting_reason": None,
        "cancel_requested": False,
        "library_ids": [],
        "batch_id": None,
        "kept": 14,
        "stages": [],
        "details": {"transform": "none", "backend": "cpu"},
        "warnings": [],
        "attempts": 1,
        "started_at": _START,
    },
    "JobPlan": {
        "parameters": {"threshold": 0.8},
        "library_ids": [],
        "queue": "cpu",
        "queue_is_served": True,
        "estimate": _PREVIEW,
    },
    "Bicluster": _BICLUSTER,
    "FoundBicluster": _BICLUSTER | {"job_id": _JOB},
    "Term": _TESTED_TERM,
    "JobEnrichment": {
        "libraries": [{"library": "hallmark", "enriched_share": 0.5}],
        "leading_terms": [{"rank": 1, "terms": ["E2F_TARGETS"]}],
        "warnings": [],
    },
    "BatchItem": _BATCH_ITEM,
    "BatchOut": _BATCH_ITEM | {"job_ids": [_JOB]},
    "BatchPlan": {"n_jobs": 2, "queues": {"cpu": 2}},
    "Compared": {
        **_OUTCOME,
        "job_id": _JOB,
        "external_reference": None,
        "dataset_name": "expression.tsv",
        "parameters": {"threshold": 0.8},
        "state": "succeeded",
        "top_genes": 212,
        "top_samples": 33,
        "enriched_share": {"hallmark": 0.5},
        "seconds": 7.0,
    },
    "ScheduleOut": _MADE | _SCHEDULE | {"paused": False, "next_run_at": "2026-03-03T01:30:00Z"},
    "RunOut": _MADE | {"due_at": _START, "batch_id": _BATCH, "n_jobs": 1, "skipped": {}},
    "WebhookOut": _MADE | _WEBHOOK,
    "NewWebhook": _MADE | _WEBHOOK | {"secret": "whsec_example"},
    "Message": _MESSAGE,
    "DeliveryOut": {
        **_MADE,
        "state": "delivered",
        "payload": _MESSAGE,
        "attempts": [{"at": _END, "status": 204, "error": None}],
        "next_attempt_at": None,
    },
    "KeyOut": _KEY_OUT,
    "NewKey": _KEY_OUT | {"secret": "bm_example"},
    "ProjectOut": {
        "name": "lab",
        "key": _KEY_OUT,
        "queued_jobs": 0,
        "max_queued_jobs": 100_000,
        "stored_bytes": 25_000_000,
        "max_stored_bytes": None,
    },
}
"""By schema."""
