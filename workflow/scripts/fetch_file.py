"""Download a file that the config gives by its address."""

from pathlib import Path
from typing import Any

from kvote.download import fetch

snakemake: Any

fetch(snakemake.params.url, Path(snakemake.output.file), snakemake.params.checksum)
