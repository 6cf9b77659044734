keep-going: true # one bad dataset does not cost the others their results
rerun-incomplete: true # a job that was killed runs again
scheduler: greedy # the default solver costs more than it gains on short jobs
