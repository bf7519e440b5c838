# snakemake TARGET --profile profiles/slurm
# Add your site's slurm_account under default-resources. A job that uses a GPU asks for one itself. If GPUs
# have a partition of their own, see docs/how-to/run-on-a-cluster.md. The smallest jobs run on the submit host.
executor: slurm
jobs: 64
latency-wait: 60
# A training job that meets its time limit saves its progress, and the next attempt goes on from there.
retries: 3
keep-going: true

# No job asks for more than this, on any attempt. Set your partition's limits here.
resources:
  mem_mb: 128000
  runtime: 2880
max-threads: 8

default-resources:
  mem_mb: 4000 * attempt
  runtime: 60 * attempt

set-resources:
  train:
    mem_mb: 24000 * attempt
    runtime: 720  # the same for each attempt, since each goes on from the last
  predict:
    mem_mb: 12000 * attempt
    runtime: 60 * attempt
  # The joins over a whole wiki. They spill to disk what does not fit.
  pages: &join
    mem_mb: 16000 * attempt
    runtime: 120 * attempt
  articles: *join
  abstracts: *join
  anchors: *join
  properties: *join
