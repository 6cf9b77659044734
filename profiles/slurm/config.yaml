# snakemake --profile profiles/slurm
# Needs `pip install ".[slurm]"`. Each rule asks for memory and time from the data's size.
executor: slurm
jobs: 100
retries: 2 # each retry doubles the job's memory and time
keep-going: true
rerun-incomplete: true
rerun-triggers: [mtime, software-env] # the jobs' own records cover code, settings and inputs
latency-wait: 60
local-cores: 2 # for the rules too small to submit
scheduler: greedy
# If your site needs them:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
