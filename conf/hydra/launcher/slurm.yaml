# One SLURM job array, through submitit. `--cfg hydra` lists every key.
# Your site's settings go in local/slurm.yaml: see local/slurm.yaml.example.
defaults:
  - submitit_slurm
  - _self_
  - optional /local@_here_: slurm

partition: null
account: null
nodes: 1  # several run DDP
gpus_per_node: null  # each GPU gets a task; with null, jobs train on the CPU
cpus_per_task: 4
mem_gb: 16  # on each node
timeout_min: 240
signal_delay_s: 120  # before its time is up, a job is told to save and requeue
max_num_timeout: 10  # times that a job may do so
array_parallelism: 64  # jobs at once
stderr_to_stdout: true
