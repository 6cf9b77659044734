"""Find the size of a packed matrix, so that reading it can ask for enough memory."""

from typing import Any

from kvote.download import local_file
from kvote.errors import errors_in
from kvote.files import write_json
from kvote.read.formats.h5ad import declared_cells
from kvote.read.text import forecast_cells
from kvote.settings.base import as_list

snakemake: Any

cells = 0
for location in as_list(snakemake.params.expression):
    with local_file(location, checksum=snakemake.params.checksum) as file, errors_in(location):
        cells += declared_cells(file) if ".h5ad" in file.name.lower() else forecast_cells(file)
write_json(snakemake.output.size_file, {"cells": cells})
