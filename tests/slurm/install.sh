#!/usr/bin/env bash
# Installs Debian's or Ubuntu's SLURM where it is absent, so that test_slurm.py is not skipped.
set -euo pipefail
PATH=$PATH:/usr/sbin
hash sbatch slurmctld slurmd munged 2> /dev/null && exit

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
[[ $EUID == 0 ]] || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install --no-install-recommends munge slurm-client slurmctld slurmd > /dev/null
