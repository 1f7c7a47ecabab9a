"""The folder given as `--out`: it guards other results, and lets a killed run resume."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evogauge.core.errors import OutputError
from evogauge.core.output import json_text, write_file, writing
from evogauge.core.provenance import differences

SUMMARY = "summary.json"
_JOURNAL = "checkpoint.jsonl"


class ResultFolder:
    """One run's output.

    Until the run ends, a journal holds its provenance and then one line per finished task.
    `summary.json` is written last, so a folder that has it is complete. `names` are the files and
    folders that the run may write.
    """

    def __init__(self, path: Path, record: Mapping[str, Any], names: Iterable[str], force: bool) -> None:
        self.path = path
        self.finished: dict[str, Any] = {}
        self._record = json.loads(json_text(record))
        self._written: set[str] = set()
        self._started = False
        with writing(path):
            earlier, entries = self._earlier_run()
            changes = differences(earlier, self._record) if earlier else []
            if earlier and not changes and not force:
                self.finished = dict(entries)
            elif not force:
                self._refuse(changes, [name for name in (SUMMARY, *names) if (path / name).exists()])
        self._stale = set(earlier.get("files", ())) if earlier else set()
        self._inputs = {Path(file).resolve() for file in self._record["inputs"]}
        for name in names:
            if (path / name).resolve() in self._inputs | {file.parent for file in self._inputs}:
                raise OutputError(f"{path / name} holds an input of this run. Choose another folder.")

    def _earlier_run(self) -> tuple[dict[str, Any] | None, list[Any]]:
        try:
            if (self.path / _JOURNAL).is_file():
                # A kill can cut the last line short; only lines that end count.
                earlier, *entries = map(json.loads, (self.path / _JOURNAL).read_bytes().split(b"\n")[:-1])
            elif (self.path / SUMMARY).is_file():
                earlier, entries = json.loads((self.path / SUMMARY).read_bytes()), []
            else:
                return None, []
        except ValueError:
            return None, []
        ours = isinstance(earlier, dict) and self._record.keys() <= earlier.keys()
        return (earlier, entries) if ours else (None, [])

    def _refuse(self, changes: list[str], present: list[str]) -> None:
        mend = "Choose another folder, or pass --force to replace it."
        if changes:
            more = f"; and {len(changes) - 5} more" if len(changes) > 5 else ""
            raise OutputError(f"{self.path} holds another run: {'; '.join(changes[:5])}{more}. {mend}")
        if present:
            raise OutputError(f"{self.path / present[0]} exists. {mend}")

    def start(self) -> None:
        """Claim the folder. Writing does so by itself; call this before long work, to fail early."""
        if self._started:
            return
        lines = [self._record | {"files": sorted(self._stale)}, *self.finished.items()]
        write_file(self.path / _JOURNAL, "".join(json_text(line) + "\n" for line in lines).encode(), True)
        with writing(self.path):
            (self.path / SUMMARY).unlink(missing_ok=True)
        self._started = True

    def record(self, task: str, result: Any) -> None:
        """Keep a finished task's result, so that a resumed run finds it in `finished`."""
        self.start()
        with writing(self.path), (self.path / _JOURNAL).open("a") as journal:
            journal.write(json_text([task, result]) + "\n")

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        self.start()
        write_file(self.path / name, content, force=True)
        self.keep(name)

    def keep(self, name: str) -> None:
        """Count a file as part of this result, though an earlier attempt wrote it."""
        self._written.add(name)

    def finish(self, result: Any) -> None:
        self.start()
        with writing(self.path):
            for name in self._stale - self._written:
                stale = (self.path / name).resolve()
                if stale.is_relative_to(self.path.resolve()) and stale not in self._inputs:
                    stale.unlink(missing_ok=True)
            summary = self._record | {"files": sorted(self._written), "result": result}
            write_file(self.path / SUMMARY, (json_text(summary, indent=1) + "\n").encode(), force=True)
            (self.path / _JOURNAL).unlink()
