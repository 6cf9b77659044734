keep-going: true # one bad dataset does not cost the others their results
rerun-incomplete: true # a job that was killed runs again
scheduler: greedy # the default solver costs more than it gains on short jobs
nolock: true # the workflow takes a lock of its own, which a killed run does not leave behind
force-use-threads: true # jobs go to workers that have paid for their imports, not to a new Snakemake
