"""Which datasets failed, and why, as the jobs' logs tell it."""

from pathlib import Path

MARK = "FAILED: "
FINISHED = "Finished."


def recent_failures(results: Path, since: float) -> dict[str, str]:
    """Messages by `dataset`, `dataset/protocol` or `papers`, from logs written after `since`.

    A log that ends without a word belongs to a job that was killed, usually for its memory.
    """
    failures: dict[str, str] = {}
    for log in sorted(results.rglob("*.log")):
        if log.stat().st_mtime < since:
            continue
        text = log.read_text(encoding="utf-8", errors="replace")
        if text.endswith(FINISHED + "\n"):
            continue
        parts = log.relative_to(results).parent.parts
        owner = "/".join(parts[1:3]) if parts[:1] == ("datasets",) else "/".join(parts[:1])
        stopped = f"The job stopped early, perhaps out of memory or disk space. See {log}."
        failures.setdefault(owner or "index", text.partition(MARK)[2].strip() or stopped)
    return failures


def summarise(failures: dict[str, str]) -> str:
    return "\n".join(f"{owner} failed: {message}" for owner, message in failures.items())
