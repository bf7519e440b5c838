# Applies to every run, also beside --profile.
__use_yte__: true
__definitions__:
  - from anchorqa.runtime.hardware import count_gpus

rerun-incomplete: true
show-failed-logs: true
# One training or prediction job for each of this machine's GPUs, or one at a time on the CPU.
resources:
  gpu: ?max(count_gpus(), 1)
