# Optuna's TPE over alpha, thr and loss, for the best dev P@1. It needs the `search` extra.
# A key on the command line replaces its range here, or adds one.
defaults:
  - optuna

direction: maximize
n_trials: 30
n_jobs: 1  # trials proposed at once; on SLURM they run side by side
max_failure_rate: 1.0  # a failed trial does not end the search
sampler:
  seed: 0  # the same command proposes the same trials, and so finds those that are done
params:
  alpha: interval(0.3, 0.95)
  thr: interval(0.25, 0.8)
  loss: choice(l2, proc, proc_init, anchor)
