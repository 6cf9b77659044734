"""Save what is needed to assign new samples."""

from typing import Any

from _job import run
from kvote.explain.model import fit_model
from kvote.files import read_json
from kvote.matrix import load_matrix
from kvote.prepare.recipe import Recipe
from kvote.tables import read_table


def main(job: Any) -> None:
    matrix = load_matrix(job.input.prepared)
    clusters = read_table(job.input.assignments).set_index("sample")["cluster"]
    recipe = Recipe.from_json(read_json(job.input.recipe))
    fit_model(recipe, matrix.values, clusters.loc[matrix.samples].to_numpy()).save(job.output[0])


run(main)
