"""Tell the ledger that a watch adds to some tables, so that no run reuses them and none calls them damaged."""

import json
from collections.abc import Collection
from pathlib import Path

from kedro.io.core import generate_timestamp

from airside.readers.urls import without_secrets
from airside.runs.ledger import LEDGER, Entry, ledger_text, read_ledger
from airside.runs.status import REPORTS, mark_results
from airside.storage.places import LISTING
from airside.storage.transaction import Transaction
from airside.watching.job import Job

FIRST_REPORT = "before_the_watch.html"


def mark_as_watched(job: Job, tables: Collection[str], have_run: Collection[str]) -> None:
    """The reports of the pipelines that `have_run` are kept beside the live page, until the next run."""
    entry = Entry(
        parameters={},
        files={},
        run=generate_timestamp(),
        environment=job.config.env,
        given=without_secrets(job.config.runtime_params),
        conf=str(Path(job.config.conf_source).resolve()),
        folder=str(Path.cwd()),
        project=str(job.config.project_path),
        watch=job.fingerprint,
    )
    with Transaction(job.config.out_place()) as transaction:
        for name in job.pipelines:
            folder = f"{REPORTS}/{name}"
            listed = set(json.loads(transaction.read(f"{folder}/{LISTING}") or "[]")) - {FIRST_REPORT}
            if name in have_run and (page := transaction.read(f"{folder}/report.html")):
                transaction.write(f"{folder}/{FIRST_REPORT}", page.decode())
                listed.add(FIRST_REPORT)
            transaction.write(f"{folder}/{LISTING}", json.dumps(sorted({*listed, "report.html"})))
        ledger = read_ledger(transaction.read(LEDGER))
        ledger |= dict.fromkeys([*tables, *(f"{name}.report" for name in job.pipelines)], entry)
        transaction.write(LEDGER, ledger_text(ledger))
        mark_results(transaction, job.config, ledger, {})


def is_as_left(job: Job) -> bool:
    """Whether no run has replaced the results since this very watch was last on."""
    ledger = read_ledger((job.config.out_place() / LEDGER).read())
    entries = [ledger.get(f"{name}.report") for name in job.pipelines]
    return all(entry and entry.watch == job.fingerprint for entry in entries)
