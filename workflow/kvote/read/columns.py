"""Find the columns of numbers that are neither samples nor genes, by their names and values."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from kvote.read import vocabulary
from kvote.read.grid import Grid
from kvote.read.names import runs, tokens
from kvote.read.numbers import MISSING
from kvote.read.vocabulary import is_a

# What tools write for each sample, the best for clustering first, with the assay that it shows.
# Counts come before TPM because they can be normalised for depth and composition.
MEASURES = {
    r"(pg )?(max)?lfq( intensity)?": "proteomics",
    r"reporter intensity corrected": "proteomics",
    r"reporter intensity": "proteomics",
    r"abundances normalized|pg quantity": "proteomics",
    r"ibaq": "proteomics",
    r"intensity": None,
    r"c[tq]|crt": "ct",
    r"(raw|expected|est|read) counts?": None,
    r"counts?|numreads|unstranded": None,
    r"tpm( unstranded)?": None,
    r"[fr]pkm( unstranded)?": None,
    r"cpm": None,
    r"(avg )?(beta|signal)|abundance|expression|expr|value": None,
}
# Beside a measure, these words make another one: `S1 Unique Intensity`, `iBAQ peptides`.
_QUALIFIERS = re.compile(r"unique|total|razor|spectral|peptides?|ms|ratio|norm(ali[sz]ed)?|count")
_OTHER_MEASURE = re.compile(
    rf"\b({'|'.join(MEASURES)}|{_QUALIFIERS.pattern}|var(iance)?|conf|sd|se|sem|std\w*|err\w*|cv"
    r"|coverage|length|status|call|flag|detection|p ?val\w*|score|quality|beads?|n?probes)\b"
)
_PROTEOMICS = re.compile(
    r"(majority )?protein (ids|groups?)|pg protein.*|intensity .+|protein probability"
)
_MOST_COLUMNS_OF_ONE_SAMPLE = 12
_ROWS_JUDGED = 2000
_NEIGHBOURS = 30


def spaced(name: str) -> str:
    """A header as lower-case words with single spaces."""
    return " ".join(tokens(name))


def measure_rank(name: str) -> int | None:
    """The place in `MEASURES` of a header that is just a measure, such as `TPM`."""
    return next((at for at, each in enumerate(MEASURES) if re.fullmatch(each, spaced(name))), None)


def assay_shown(names: Sequence[str]) -> str | None:
    """ "proteomics" or "ct", if the headers are those of such an assay's tools."""
    if any(
        name.lower().endswith((".mzml", ".wiff")) or re.search(r"[/\\].*\.(raw|d)$", name)
        for name in names[:200]
    ):
        return "proteomics"
    names = [spaced(name) for name in names[:200]]
    for pattern, assay in MEASURES.items():
        found = re.compile(rf"^({pattern})\b|\b({pattern})$").search
        # Two letters could also mean "control", unless they are on every sample.
        if (
            assay
            and sum(found(name) is not None for name in names) > (assay == "ct") * len(names) * 0.7
        ):
            return assay
    return "proteomics" if any(map(_PROTEOMICS.fullmatch, names)) else None


def one_measure(names: dict[int, str], columns: Sequence[Sequence[str]]) -> set[int] | None:
    """Where each sample has several columns, the positions of the best measure's."""
    hint = re.compile("|".join(each.replace(" ", ".") for each in MEASURES))
    if not hint.search(" ".join(list(names.values())[:5000]).lower()):
        return None
    if len(names) <= _MOST_COLUMNS_OF_ONE_SAMPLE:
        ranks = {rank: at for at, name in names.items() if (rank := measure_rank(name)) is not None}
        if len(ranks) > 1 and not any(re.search(r"\d", name) for name in names.values()):
            return {ranks[min(ranks)]}
    texts = {at: spaced(name) for at, name in names.items() if hint.search(name.lower())}
    for pattern, assay in MEASURES.items():
        samples = _samples_of(pattern, texts)
        if all(cell in MISSING or cell in ("0", "0.0") for at in samples for cell in columns[at]):
            continue
        others = [name for at, name in names.items() if at not in samples]
        if assay == "proteomics" or _measured_again(set(samples.values()), others):
            return set(samples)
    return None


def _samples_of(pattern: str, names: dict[int, str]) -> dict[int, tuple[str, ...]]:
    """The columns that are this measure before or after a sample's name, with that name."""
    found = {}
    for at, name in names.items():
        if match := re.fullmatch(rf"(?:{pattern}) (?P<sample>.+)", name):
            beside = match["sample"].split()[0]
        elif match := re.fullmatch(rf"(?P<sample>.+?) (?:{pattern})", name):
            beside = match["sample"].split()[-1]
        if match and not _QUALIFIERS.fullmatch(beside):
            found[at] = tuple(match["sample"].split())
    # MaxQuant's channel `1` is the sum of `1 plexA` and `1 plexB`.
    sums = {sample[:1] for sample in found.values() if len(sample) > 1 and "reporter" in pattern}
    found = {at: sample for at, sample in found.items() if sample not in sums}
    return found if len(set(found.values())) > 1 else {}


def _measured_again(samples: set[tuple[str, ...]], others: list[str]) -> bool:
    """Whether the other columns name all these samples again, with the same words beside them.

    Numbers alone prove nothing: CT_1 and KO_1 are two samples.
    """
    beside: Counter[tuple[str, ...]] = Counter()
    lengths = set(map(len, samples))
    for words in map(tokens, others):
        named = {run for length in lengths for run in runs(words, length)} & samples
        beside.update({tuple(w for w in words if w not in sample) for sample in named})
    return any(
        count >= len(samples) and _OTHER_MEASURE.search(" ".join(words))
        for words, count in beside.items()
    )


def strays(grid: Grid, of_genes: bool) -> set[int]:
    """The columns that are unlike their neighbours, which are genes or else samples.

    A stray lies at an end of the table, has no number in its name, and differs in its values.
    Among genes, a column named as a clinical one is a stray anywhere.
    """
    names, found = grid.column_ids, set[int]()
    values = grid.values[:: 1 + len(grid.values) // _ROWS_JUDGED]
    spread = set(np.linspace(0, len(names) - 1, _NEIGHBOURS).astype(int).tolist())
    for step in (1, -1):
        edge = list(takewhile(lambda at: _is_plain(names[at]), range(len(names))[::step]))
        for at in edge[: min(len(names) // 2, _NEIGHBOURS)]:
            neighbours = values[:, sorted(spread - found - {at})]
            counts = _is_counter(names[at], grid.values[:, at], neighbours)
            if counts or _differs(values[:, at], neighbours, of_genes):
                found.add(at)
        if of_genes:
            known = {name for name, _ in grid.about_rows} | {names[at] for at in found}
            outer = _beyond(grid.header[1:][::step], known)
            found |= {at for at in edge if names[at] in outer and not names[at].isupper()}
    if of_genes:
        worded = (at for at, name in enumerate(names) if name[-1:].islower())
        found |= {at for at in worded if is_a(vocabulary.SAMPLE_PROPERTY, names[at])}
    return found if len(found) < len(names) else set()


def _is_plain(name: str) -> bool:
    return not re.search(r"\d", name) or (is_a(vocabulary.COUNTER, name) and not name.isalnum())


def _beyond(header: list[str], annotations: set[str]) -> list[str]:
    """The few columns that annotations part from the genes, as `sex` does `purity, sex, TP53`."""
    end = list(takewhile(lambda name: name in annotations or _is_plain(name), header))
    last = max((at for at, name in enumerate(end) if name in annotations), default=0)
    return end[:last] if last * 3 < len(header) else []


def _is_counter(name: str, column: np.ndarray, neighbours: np.ndarray) -> bool:
    """Whether it numbers the rows. One that is named so may skip those that were filtered out."""
    if len(column) < 3 or not np.isfinite(column).all() or (column % 1).any():
        return False
    steps = np.diff(column)
    if (steps < 1).any() or (neighbours[1:] > neighbours[:-1]).all():
        return False
    consecutive, named, long = (steps == 1).all(), is_a(vocabulary.COUNTER, name), len(column) >= 10
    return int(consecutive) + named + long >= 2


def _differs(column: np.ndarray, neighbours: np.ndarray, of_genes: bool) -> bool:
    """Genes differ in level and course, so among them only whole numbers stand out."""
    own, rest = (np.sort(each[np.isfinite(each) & (each != 0)]) for each in (column, neighbours))
    if len(column) < 10 or neighbours.shape[1] < 3 or not len(own) or not len(rest):
        return False
    whole = not (own % 1).any() and np.mean(rest % 1 != 0) > 0.8 and len(own) >= 3
    if of_genes:
        return bool(whole)
    # The Kolmogorov-Smirnov distance: 1 if the values do not overlap at all.
    points = np.concatenate([own, rest])
    distance = np.abs(
        np.searchsorted(own, points, "right") / len(own)
        - np.searchsorted(rest, points, "right") / len(rest)
    ).max()
    ranks = pd.DataFrame(np.column_stack([column, neighbours])).corr("spearman").to_numpy()
    between = np.nan_to_num(ranks[1:, 1:][np.triu_indices(neighbours.shape[1], 1)])
    unrelated = len(column) >= 30 and np.median(between) > 0.6 and np.median(ranks[0, 1:]) < 0.3
    return bool(distance > 0.95 or int(whole) + int(distance > 0.5) + int(unrelated) >= 2)
