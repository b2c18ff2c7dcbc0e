# One SLURM job array, through submitit. `--cfg hydra` lists every key.
# Your site's settings go in local/slurm.yaml: see local/slurm.yaml.example.
defaults:
  - gri_slurm  # gri/commands/sweeps/slurm_keys.py
  - _self_
  - optional /local@_here_: slurm

partition: null
account: null
nodes: 1  # several run DDP
gpus_per_node: null  # each GPU gets a task; with null, jobs train on the CPU
gpus_per_task: null  # or 1, with tasks_per_node, where a site asks for GPUs that way
cpus_per_task: 4
mem_gb: 16  # on each node
timeout_min: 240
signal_delay_s: 120  # before its time is up, a job is told to save and requeue
max_num_timeout: 10  # times that a job may do so
array_parallelism: 64  # workers at once
jobs_per_worker: 1  # short jobs may run one after another in one process, and so start up once
srun_args: []
stderr_to_stdout: true
