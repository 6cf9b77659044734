"""Read a further layer of a dataset."""

from typing import Any

from kvote.read.load import read_dataset

snakemake: Any

source = dict(snakemake.params.source)
dataset = read_dataset(source.pop("expression"), **source)
print(dataset, *dataset.notes, sep="\n")
dataset.save(snakemake.output.dataset)
