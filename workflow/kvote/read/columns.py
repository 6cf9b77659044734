"""Find the columns of numbers that are neither samples nor genes, by their names and values."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from kvote.read import vocabulary
from kvote.read.grid import Grid
from kvote.read.names import ngrams, tokens
from kvote.read.numbers import MISSING
from kvote.read.vocabulary import is_a

# What tools write for each sample, the best for clustering first, with the assay that it shows.
# Counts come before TPM because they can be normalised for depth and composition.
MEASURES = {
    r"(pg )?(max)?lfq( intensity)?": "proteomics",
    r"reporter intensity corrected": "proteomics",
    r"reporter intensity": "proteomics",
    r"ratio h l normalized|abundances normalized|pg quantity": "proteomics",
    r"ibaq": "proteomics",
    r"(avg )?beta": None,
    r"intensity": None,
    r"deltact( mean)?": "delta_ct",
    r"c[tq]( mean)?|crt": "ct",
    r"npx": None,
    r"(raw|expected|est|read) counts?": None,
    r"counts?|numreads|unstranded|raw": None,
    r"tpm( unstranded)?": None,
    r"[fr]pkm( unstranded)?": None,
    r"cpm": None,
    r"(avg )?signal|abundance|expression|expr|value|mean": None,
}
_MEASURE = re.compile(
    rf"\b({'|'.join(MEASURES)}|peptides?|spectral|ratio|var(iance)?|conf|sd|se|sem|std\w*|cv"
    r"|normali[sz]ed|coverage|length|status|call|flag|detection|p ?val\w*|score|beads?)\b"
)
# In capitals, DCT is a gene and a tissue. After a minus, as in 2^-ddCt, higher means more again.
_DELTA_CT = re.compile(
    r"(?P<minus>((?<![^\W_])[-\u2212]|(?i:neg(ative)?|minus)[ _.]?)\(?)?"
    r"((?<![a-z])dd?|[Δ∆]{1,2} ?|(?i:delta[ _.-]?){1,2})(?i:c[tq])(?![a-z])"
)
_QUALIFIER = re.compile(r"\b(unique|total|combined|razor|ms|norm)\b")  # could also name a sample
_PROTEOMICS = re.compile(
    r"(majority )?protein (ids|groups?|probability)|pg protein.*|intensity .+|psms|numberpsm"
)
_SPECTRA_FILE = re.compile(r".*\.(mzml|wiff)|.*[/\\].*\.(raw|d)", re.IGNORECASE)
_AVERAGE = re.compile(r"(?<![a-z])(mean|avg|average|median)(?![a-z])", re.IGNORECASE)
_MAX_COLUMNS_OF_ONE_SAMPLE = 12
_MAX_ANNOTATIONS = 30
_NAMES_INSPECTED = _ROWS_INSPECTED = 2000
_NEIGHBOURS = 30

Words = tuple[str, ...]


def _spaced(name: str) -> str:
    """A header as lower-case words with single spaces. S1TPM has two."""
    name = _DELTA_CT.sub(lambda found: " value " if found["minus"] else " deltact ", name)
    return " ".join(tokens(re.sub(r"(?<=\d)(?=[A-Z][A-Za-z]{2})", " ", name)))


def measure_rank(name: str) -> int | None:
    """The place in `MEASURES` of a header that is just a measure, such as `TPM`."""
    text = _spaced(name).removesuffix(" value")
    return next((at for at, pattern in enumerate(MEASURES) if re.fullmatch(pattern, text)), None)


def assay_shown(names: Sequence[str], read: Sequence[str]) -> str | None:
    """The assay whose tools write these headers, of which `read` are those of the values."""
    texts = [_spaced(name) for name in read[:_NAMES_INSPECTED]]
    for pattern, assay in MEASURES.items():
        # CT could also mean "control", unless it is on every column.
        if assay and all(re.search(rf"^({pattern})\b|\b({pattern})$", text) for text in texts):
            return assay
    shown = (_PROTEOMICS.fullmatch(_spaced(n)) or _SPECTRA_FILE.fullmatch(n) for n in names[:50])
    return "proteomics" if any(shown) else None


def one_measure(names: dict[int, str], columns: Sequence[Sequence[str]]) -> set[int] | None:
    """Where each sample has several columns, the positions of the best measure's."""
    inspected = list(names.values())[:: 1 + len(names) // _NAMES_INSPECTED]
    if sum(_MEASURE.search(_spaced(name)) is not None for name in inspected) * 20 < len(inspected):
        return None
    if len(names) <= _MAX_COLUMNS_OF_ONE_SAMPLE and not re.search(r"\d", "".join(inspected)):
        ranks = {rank: at for at, name in names.items() if (rank := measure_rank(name)) is not None}
        if len(ranks) > 1:
            return {ranks[min(ranks)]}
    texts = {at: _spaced(name) for at, name in names.items()}
    for pattern, assay in [*MEASURES.items(), ("", None)]:
        samples = _samples_of(pattern, texts)
        filled = any(c not in MISSING and c.strip("0.") for at in samples for c in columns[at])
        if not filled:  # FragPipe writes zeros for a measure that was switched off
            continue
        others = [text for at, text in texts.items() if at not in samples]
        if assay == "proteomics" or _measured_again(set(samples.values()), others, bool(pattern)):
            return set(samples)
    return None


def _samples_of(measure: str, texts: dict[int, str]) -> dict[int, Words]:
    """The columns that are this measure before or after a sample's name, with that name."""
    ends = re.compile(rf"^(?:{measure}) | (?:{measure})$")
    found = {at: ends.sub("", t, 1) for at, t in texts.items() if not measure or ends.search(t)}
    names = set(found.values())
    # MaxQuant's channel `1` is the sum of `1 plexA` and `1 plexB`.
    sums = {name.split()[0] for name in names if " " in name and "reporter" in measure}
    samples = {}
    for at, name in found.items():  # `S1 Unique Intensity` is not a sample beside `S1 Intensity`
        core = " ".join(_MEASURE.sub("", _QUALIFIER.sub("", name) if measure else name).split())
        if core and name not in sums and (core == name or core not in names):
            samples[at] = tuple(name.split())
    return samples if len(set(samples.values())) > 1 else {}


def _measured_again(samples: set[Words], others: list[str], labelled: bool) -> bool:
    """Whether many of the other columns name these samples again, with another measure."""
    beside: Counter[str] = Counter()
    lengths = set(map(len, samples))
    for words in (tuple(text.split()) for text in others):
        for sample in {run for length in lengths for run in ngrams(words, length)} & samples:
            label = " ".join(word for word in words if word not in sample)
            # In front, two letters more likely name a group: CT_1 and SD_1.
            beside[label if len(label) > 2 or label != words[0] else "group"] += 1
    enough = len(samples) if labelled else max(2, len(samples) * 0.6)
    return beside.total() * 3 >= len(others) and any(
        count >= enough and (_MEASURE.search(label) or label in ("", "norm"))
        for label, count in beside.items()
    )


def numeric_annotations(grid: Grid, of_genes: bool) -> set[int]:
    """Find numeric columns that are annotations, among genes if `of_genes` or else samples.

    Row counters are recognised by their values. Other annotations lie at an end of the table, have
    no digit in their name and differ in their values, or have a name unlike all the others.
    """
    names = grid.column_ids
    found = _counters(grid) | (_unlike_genes(names) if of_genes else _averages(names))
    values = grid.values[:: 1 + len(grid.values) // _ROWS_INSPECTED]
    spread = set(np.linspace(0, len(names) - 1, _NEIGHBOURS).astype(int).tolist())
    if of_genes:
        lower = [at for at, name in enumerate(names) if name.isalpha() and name.islower()]
        rest = values[:, sorted(spread)]
        found |= {
            at for at in lower[:_MAX_ANNOTATIONS] if _differs(values[:, at], rest, True, False)
        }
    for step in (1, -1):
        inward = (at for at in range(len(names))[::step] if at not in found)
        edge = list(takewhile(lambda at: _has_no_digit(names[at]), inward))
        for at in edge[: min(len(names) // 2, _MAX_ANNOTATIONS)]:
            others = sorted(spread - found - {at})
            numbered = sum(_has_no_digit(names[other]) for other in others) * 2 < len(others)
            if _differs(values[:, at], values[:, others], of_genes, numbered):
                found.add(at)
        if of_genes:
            known = {name for name, _ in grid.about_rows} | {names[at] for at in found}
            outer = _outer_columns(grid.header[1:][::step], known)
            found |= {at for at in edge if names[at] in outer and not names[at].isupper()}
    return found if len(found) < len(names) else set()


def _has_no_digit(name: str) -> bool:
    return re.search(r"\d", name) is None


def _counters(grid: Grid) -> set[int]:
    """Columns that number the rows. One that is named so may skip rows that were filtered out."""
    start, found = grid.values[:10], set()
    rising = np.flatnonzero((start[1:] >= start[:-1] + 1).all(axis=0)).tolist()
    for at in rising if len(start) >= 3 and len(rising) * 2 < start.shape[1] else ():
        column = grid.values[:, at]
        if np.isfinite(column).all() and not (column % 1).any() and min(np.diff(column)) >= 1:
            consecutive = column[-1] - column[0] == len(column) - 1
            named = is_a(vocabulary.COUNTER, grid.column_ids[at])
            found |= {at} if sum([named, consecutive, len(column) >= 10]) >= 2 else set()
    return found


def _averages(names: list[str]) -> set[int]:
    found = {at for at, name in enumerate(names) if _AVERAGE.search(name)}
    return found if len(found) * 3 <= len(names) else set()


def _unlike_genes(names: list[str]) -> set[int]:
    """Clinical names, and a few in lower case at the ends of symbols in capitals or accessions."""
    odd = {
        at
        for at, name in enumerate(names)
        if not name.isupper() and not vocabulary.GENE_LIKE.match(name)
    }
    words = {at for at in odd if names[at].islower() or _has_no_digit(names[at])}
    found = {at for at in words if is_a(vocabulary.SAMPLE_PROPERTY, names[at])}
    if len(words) <= _MAX_ANNOTATIONS and len(words) * 4 <= len(names) > len(odd - words) * 10:
        for step in (1, -1):  # PSA or BMI may stand among them
            end = takewhile(
                lambda at: at in words or _has_no_digit(names[at]), range(len(names))[::step]
            )
            found |= words.intersection(end)
    return found


def _outer_columns(header: list[str], annotations: set[str]) -> list[str]:
    """Columns separated from the genes by annotations, such as `weight` in `weight, sex, Actb`."""
    end = list(takewhile(lambda name: name in annotations or _has_no_digit(name), header))
    last = max((at for at, name in enumerate(end) if name in annotations), default=0)
    return end[:last] if last * 3 < len(header) else []


def _differs(column: np.ndarray, others: np.ndarray, of_genes: bool, numbered: bool) -> bool:
    """Whether a column's values are unlike those of the other columns.

    The criteria are integers among fractions, a different distribution, and no correlation with
    columns that correlate with each other. Two must hold, or one strongly; less is needed if the
    other names are `numbered`. Genes differ in any case, so among them only the first counts.
    """
    own, rest = (
        np.sort(values[np.isfinite(values) & (values != 0)]) for values in (column, others)
    )
    if len(column) < 10 or others.shape[1] < 3 or len(own) < 3 or not len(rest):
        return False
    whole = not (own % 1).any() and np.mean(rest % 1 != 0) > 0.8
    if of_genes:
        return bool(whole)
    points = np.concatenate([own, rest])
    shares = [np.searchsorted(values, points, "right") / len(values) for values in (own, rest)]
    distance = np.abs(shares[0] - shares[1]).max()  # Kolmogorov-Smirnov: 1 if they do not overlap
    ranks = pd.DataFrame(np.column_stack([column, others])).corr("spearman").to_numpy()
    between = np.nan_to_num(ranks[1:, 1:][np.triu_indices(others.shape[1], 1)])
    unrelated = len(column) >= 30 and np.median(between) > 0.7 and np.median(ranks[0, 1:]) < 0.2
    if distance > 0.95 or (numbered and (unrelated or distance > 0.8)):
        return True
    return sum([whole, distance > 0.5, unrelated]) >= 2
