"""Fit the soft vote's weights, and score the vote with each study left out of the fit in turn.

Each FOLDER has a folder for each dataset, holding expression.tsv.gz and samples.tsv (with `class`).
An index.tsv (name, study) beside them says which datasets are versions of one study.
"""

import argparse
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from threadpoolctl import threadpool_limits

import kvote
from kvote.arrays import Floats, Ints
from kvote.choose.ballot import Ballot, make_ballot
from kvote.choose.decide import complete_ballot
from kvote.choose.soft_vote import soft_vote
from kvote.choose.vote import Vote
from kvote.cluster.candidates import fit_candidates
from kvote.geometry.embedding import embed
from kvote.indices.batches import adjusted_rand_matrix
from kvote.prepare.pipeline import Preparation, prepare
from kvote.settings.config import discovery
from kvote.settings.parameters import PARAMETERS, Parameters

SUBSETS = 3  # of each dataset, as further training problems
SUBSET_FRACTION = 0.7  # of the samples
MIN_SAMPLES = 12
SIMULATIONS = 20  # of each of two designs that the real sets lack
TEMPERATURE = 0.05  # the target shares are softmax(ARI / TEMPERATURE)
PENALTY = 0.001  # on the squared weights of the standardised criteria
SHARPENING = 1.3  # multiplies the fitted weights
STUDY, SETTINGS = discovery({})


@dataclass(frozen=True)
class Problem:
    """A labelled dataset, or a subset of one, with its candidates."""

    name: str
    study: str
    classes: Ints  # of the prepared samples
    ballot: Ballot
    preparation: Preparation | None  # subsets serve only to train, and keep none

    @cached_property
    def target(self) -> Floats:
        """The shares that a score which knew the classes would give the candidates."""
        return softmax(
            adjusted_rand_matrix(self.classes[None], self.ballot.candidates)[0] / TEMPERATURE
        )


def propose(preparation: Preparation, seed: int = 0) -> Ballot:
    """Run the default grid."""
    geometry = embed(preparation, SETTINGS).geometry
    cells = fit_candidates(geometry, SETTINGS.algorithms, SETTINGS.grid_ks, seed, SETTINGS)
    return make_ballot(geometry, cells, SETTINGS, PARAMETERS)


def vote_on(preparation: Preparation, ballot: Ballot, parameters: Parameters) -> Vote:
    embedding = embed(preparation, SETTINGS)
    ballot = complete_ballot(preparation.layer, embedding, ballot, SETTINGS, parameters)
    return soft_vote(embedding.geometry, ballot, SETTINGS, parameters)


def read_problems(folder: Path) -> Iterator[Problem]:
    """Each dataset in a folder, followed by its subsets."""
    index = folder / "index.tsv"
    studies = pd.read_csv(index, sep="\t", index_col="name")["study"] if index.exists() else {}
    for sheet in sorted(folder.glob("*/samples.tsv")):
        name = sheet.parent.name
        whole = kvote.read_dataset(sheet.parent / "expression.tsv.gz", sheet)
        classes = whole.column("class")
        subsets = draw_subsets(classes, np.random.default_rng(zlib.crc32(name.encode())))
        parts = (
            replace(whole, expression=whole.expression.loc[ids], samples=whole.samples.loc[ids])
            for ids in subsets
        )
        for dataset in (whole, *parts):
            preparation = prepare(dataset, STUDY, SETTINGS)
            codes = pd.factorize(classes[preparation.samples.ids])[0]
            kept = preparation if dataset is whole else None
            yield Problem(name, studies.get(name, name), codes, propose(preparation), kept)


def draw_subsets(classes: pd.Series, rng: np.random.Generator) -> Iterator[pd.Index]:
    """In turn, some of the samples, and some of the classes if there are more than two."""
    names = np.unique(classes)
    for number in range(SUBSETS):
        if number % 2 and len(names) > 2:
            is_kept = classes.isin(rng.choice(names, rng.integers(2, len(names)), replace=False))
        else:
            is_kept = rng.random(len(classes)) < SUBSET_FRACTION
        if is_kept.sum() >= MIN_SAMPLES:
            yield classes.index[is_kept]


def simulate_problems() -> Iterator[Problem]:
    """Groups with their own markers: from 15 to 100 small ones, or a rare one beside large ones."""
    genes, modules = 2000, 10
    many = np.geomspace(15, 100, SIMULATIONS).round().astype(int)
    for seed, k in enumerate([*many, *(2 + np.arange(SIMULATIONS) % 4)]):
        rng = np.random.default_rng([seed, k])
        is_many = seed < SIMULATIONS
        sizes = 3 + rng.geometric(0.5, k) if is_many else rng.integers(25, 70, k)
        sizes[0] = rng.integers(3, 7)
        groups = np.repeat(np.arange(k), sizes)
        markers = rng.normal(0, rng.uniform(1, 2), (k, genes)) * (rng.random((k, genes)) < 0.05)
        shared = rng.normal(0, 0.1, (len(groups), modules)) @ rng.normal(size=(modules, genes))
        values = rng.normal(8, 2, genes) + markers[groups] + rng.normal(shared, 0.5)
        preparation = prepare(kvote.Dataset.from_frame(pd.DataFrame(values)), STUDY, SETTINGS)
        classes = groups[preparation.samples.ids.astype(int)]
        yield Problem(f"planted-{seed}", "simulated", classes, propose(preparation), None)


def minimise_cross_entropy(problems: Sequence[Problem], fixed: pd.Series) -> pd.Series:
    """The weights that bring the shares closest to their targets, given those that are `fixed`."""
    offsets = [
        problem.ballot.criteria[fixed.index].to_numpy() @ fixed.to_numpy() for problem in problems
    ]
    tables = [problem.ballot.criteria.drop(columns=fixed.index) for problem in problems]
    scales = pd.concat([table - table.mean() for table in tables]).std()
    standardised = [table.to_numpy() / scales.to_numpy() for table in tables]

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        loss, gradient = PENALTY * weights @ weights, 2 * PENALTY * weights
        for problem, criteria, offset in zip(problems, standardised, offsets, strict=True):
            log_shares = log_softmax(criteria @ weights + offset)
            loss -= problem.target @ log_shares / len(problems)
            gradient += (np.exp(log_shares) - problem.target) @ criteria / len(problems)
        return loss, gradient

    return minimize(loss_and_gradient, np.zeros(len(scales)), jac=True).x / scales


def fit(real: Sequence[Problem], simulated: Sequence[Problem]) -> Parameters:
    """The real sets fix the weights. Simulations help with the two criteria that they seldom show.

    Fitting every weight to the simulations too would favour large k on real data.
    """
    weights = minimise_cross_entropy(real, pd.Series(dtype=float))
    fixed = weights.drop(["height_jump", "lumps_groups"])
    weights.update(minimise_cross_entropy([*real, *simulated], fixed))
    rounded = {
        f"weight_{name}": float(f"{SHARPENING * weights[name]:.3g}") for name in weights.index
    }
    return replace(PARAMETERS, **rounded)


def fit_by_study(real: Sequence[Problem], simulated: Sequence[Problem]) -> dict[str, Parameters]:
    """For each study, the weights fitted without it."""
    studies = sorted({problem.study for problem in real})
    return {
        study: fit([problem for problem in real if problem.study != study], simulated)
        for study in studies
    }


def judge(vote: Vote, classes: Ints) -> dict[str, float]:
    """How well an answer matches the known classes."""
    levels = np.array([vote.partitions[k] for k in vote.levels]) - 1
    agreement = adjusted_rand_matrix(classes[None], levels)[0]
    return {
        "ari": agreement[vote.levels.index(vote.best_k)],
        "best_level": agreement.max(),
        "exact_k": float(vote.best_k == classes.max() + 1),
        "k_shown": float(classes.max() + 1 in vote.levels),
        "certainty": vote.certainty,
    }


def left_out_scores(
    problems: Sequence[Problem], simulated: Sequence[Problem], seeds: int
) -> pd.DataFrame:
    """Each dataset's mean over seeds, under the weights that were fitted without its study."""
    fitted, scores = fit_by_study(problems, simulated), {}
    for problem, seed in product(problems, range(seeds)):
        if problem.preparation is not None:
            ballot = propose(problem.preparation, seed) if seed else problem.ballot
            vote = vote_on(problem.preparation, ballot, fitted[problem.study])
            scores[problem.name, seed] = judge(vote, problem.classes)
    return pd.DataFrame(scores).T.groupby(level=0).mean()


def main(folders: Sequence[Path], seeds: int) -> None:
    problems = [problem for folder in folders for problem in read_problems(folder)]
    simulated = list(simulate_problems())
    table = left_out_scores(problems, simulated, seeds)
    print(table.round(2).to_string(), "\n\nWith each study left out:")
    print(table.agg(["mean", "sum"]).round(3).to_string(), f"\n\nOn all {len(problems)} problems:")
    for name, value in vars(fit(problems, simulated)).items():
        if name.startswith("weight_"):
            print(f"    {name}: float = {value}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=1)
    with threadpool_limits(1):
        main(**vars(parser.parse_args()))
