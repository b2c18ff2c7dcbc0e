"""`-m`: many jobs from one command, here or on SLURM."""
