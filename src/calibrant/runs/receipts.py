"""Reading a run's stored replies, and keeping account of those that were read."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from calibrant.results.result import Finding
from calibrant.results.wording import counted
from calibrant.runs.plan import Job
from calibrant.store.journal import Entry, Journal

_MOST_NAMED = 5


@dataclass
class _Account:
    deviations: Counter[str] = field(default_factory=Counter)
    reasons: dict[str, str] = field(default_factory=dict)
    versions: Counter[str] = field(default_factory=Counter)
    missing: int = 0
    errors: int = 0
    last_error: str = ""


class Receipts:
    def __init__(self, journal: Journal) -> None:
        self.earliest: float | None = None
        """When the first of the calls began."""
        self._journal = journal
        self._digest = hashlib.sha256()
        self._accounts: dict[str, _Account] = defaultdict(_Account)

    @property
    def sha256(self) -> str:
        """Of every request, reply and error that was read, in order."""
        return self._digest.hexdigest()

    def get(self, spec: str, job: Job) -> Entry | None:
        entry = self._journal.get(job.digest)
        account = self._accounts[spec]
        if entry is None:
            account.missing += 1
            return None
        record = [entry.model, entry.key, entry.request, entry.result, entry.error]
        self._digest.update(json.dumps(record).encode())
        if entry.result is None:
            account.errors += 1
            account.last_error = entry.error or ""
            return entry
        started = entry.result["started"]
        self.earliest = min(started, self.earliest or started)
        version = f"{entry.result['model']} from {entry.result['served_by']}"
        if version in account.versions or len(account.versions) < _MOST_NAMED:
            account.versions[version] += 1
        for parameter, reason in entry.result["deviations"].items():
            account.deviations[parameter] += 1
            account.reasons.setdefault(parameter, reason)
        return entry

    def findings(self) -> Iterator[Finding]:
        for finding in self._findings():  # a server's words may hold half a surrogate pair
            yield replace(finding, text=finding.text.encode(errors="replace").decode())

    def _findings(self) -> Iterator[Finding]:
        for spec, account in self._accounts.items():
            if account.missing:
                text = (
                    f"The run is unfinished, with {counted(account.missing, 'call')} or more to"
                    " make. The same command resumes it."
                )
                yield Finding(model=spec, code="unfinished", text=text)
            for parameter, count in account.deviations.items():
                text = f"In {counted(count, 'call')}, {parameter} {account.reasons[parameter]}."
                yield Finding(model=spec, code=f"deviation_{parameter}", text=text)
            if len(account.versions) > 1:
                mix = "; ".join(f"{n:,} by {name}" for name, n in account.versions.items())
                text = f"The replies are not all from one model and server: {mix}."
                yield Finding(model=spec, code="deviation_model", text=text)
            if account.errors:
                text = (
                    f"{counted(account.errors, 'call')} failed, and none counts as a wrong answer."
                    f" The same command tries them again. The last error: {account.last_error}"
                )
                yield Finding(model=spec, code="failed_calls", text=text)
