#!/usr/bin/env bash
# A real SLURM on this machine's loopback: two nodes, each with two fake GPUs, and two partitions,
# of which `urgent` pre-empts `main`. Everything it writes is under FOLDER.
#
#   cluster.sh start FOLDER    then: export SLURM_CONF=FOLDER/slurm.conf
#   cluster.sh stop FOLDER
set -euo pipefail
PATH=$PATH:/usr/sbin
home=$(realpath -m "${2:?usage: cluster.sh start|stop FOLDER}")
export SLURM_CONF=$home/slurm.conf

configure() {
    read -r controller first second < <(python3 -c '
import socket
print(*(each.getsockname()[1] for each in [socket.create_server(("127.0.0.1", 0)) for _ in "123"]))')
    local node="NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096 Gres=gpu:2"
    cat > "$SLURM_CONF" <<END
ClusterName=gri
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
# A requeued job waits for its credential to expire.
AuthInfo=socket=$home/munge.socket,cred_expire=10
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool-%n
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd-%n.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd-%n.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
KillWait=3
ReturnToService=2
GresTypes=gpu
NodeName=node1 Port=$first $node
NodeName=node2 Port=$second $node
PartitionName=main Nodes=ALL PriorityTier=1 Default=YES
PartitionName=urgent Nodes=ALL PriorityTier=2
END
    echo "Name=gpu File=/dev/null,/dev/zero" > "$home/gres.conf"
    echo "CgroupPlugin=cgroup/v1" > "$home/cgroup.conf"  # unused; v2 would need systemd
}

start() {
    mkdir -p "$home"/{state,spool-node1,spool-node2}
    configure
    (umask 077 && head -c 128 /dev/urandom > "$home/munge.key")
    munged --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
        --pid-file="$home/munged.pid" --log-file="$home/munged.log" --seed-file="$home/munge.seed"
    slurmctld
    slurmd -N node1
    slurmd -N node2
    for _ in $(seq 120); do
        [[ $(sinfo --noheader --partition=main --format='%D %t') == "2 idle" ]] && return
        sleep 0.5
    done
    tail "$home"/*.log >&2
    stop
    exit 1
}

stop() {
    if scancel --me --signal=KILL --full; then
        for _ in $(seq 40); do
            [[ -z $(squeue --noheader) ]] && break
            scancel --me || true
            sleep 0.5
        done
    fi
    for daemon in slurmd-node1 slurmd-node2 slurmctld munged; do
        if [[ -s $home/$daemon.pid ]]; then
            kill "$(< "$home/$daemon.pid")" || true
        fi
    done
}

case $1 in
    start | stop) "$1" ;;
    *) echo "usage: cluster.sh start|stop FOLDER" >&2 && exit 2 ;;
esac
