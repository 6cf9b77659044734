keep-going: true # one bad dataset does not cost the others their results
rerun-incomplete: true # a job that was killed runs again
rerun-triggers: [mtime, software-env] # the jobs' own records cover code, settings and inputs
max-checksum-file-size: 0 # and hold the checksums too
scheduler: greedy # the default solver costs more than it gains on short jobs
nolock: true # the workflow takes a lock of its own, which a killed run does not leave behind
force-use-threads: true # jobs go to workers that have paid for their imports, not to a new Snakemake
