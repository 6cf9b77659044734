"""Put the stages' values together, and write the run's tables."""

from pathlib import Path
from typing import Any

from pandas import DataFrame

from kvote.analyse import assemble, describe_setup
from kvote.files import read_json
from kvote.outputs import Decision, Explanation, ScoredGrid, Validation
from kvote.prepare.pipeline import Preparation
from kvote.saving import save_results
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.store import load_stage, save_stage
from kvote.tables import read_table

snakemake: Any

files, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
study, protocol = Study(**params.study), Protocol(**params.protocol)
folder = Path(snakemake.output.levels).parent
optional = list(map(Path, files.optional_tables))
optional += [file for metagenes in files.metagenes for file in Path(metagenes).glob("k*.tsv")]
validations = (load_stage(path, Validation) for path in files.validations)
results = assemble(
    describe_setup(wildcards.dataset, wildcards.protocol, study, protocol, params.seed),
    read_json(files.facts),
    read_table(files.samples, text=True),
    load_stage(files.preparation, Preparation),
    load_stage(files.scores, ScoredGrid),
    load_stage(files.decision, Decision),
    load_stage(files.explanation, Explanation),
    {str(path.relative_to(folder).with_suffix("")): read_table(path) for path in optional},
    dict(zip(study.validate_, validations, strict=True)),
    load_stage(files.classified, dict[int, DataFrame]) if files.classified else {},
)
print(*results.warnings, sep="\n")
Path(snakemake.output.levels).mkdir(exist_ok=True)
save_results(folder, results)
save_stage(snakemake.output.results, results)
