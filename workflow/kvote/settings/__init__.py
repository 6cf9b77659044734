"""Typed settings. The Snakefile reads them, so they need nothing that Snakemake does not bring."""
