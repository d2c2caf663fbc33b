#!/usr/bin/env bash
# Start a one-node Slurm on loopback, run the quick config through it, and stop it again.
set -euo pipefail

conf=/etc/slurm/slurm.conf  # Snakemake's plugin drops SLURM_CONF, so it can be nowhere else
fail() { echo "$1" >&2; exit 1; }
[[ $EUID == 0 ]] || fail "Slurm's daemons need root."
[[ ! -e $conf ]] || fail "$conf exists: this machine has a Slurm of its own, which is left alone."
for program in munged slurmctld slurmd sbatch; do
    command -v $program > /dev/null || fail "Install munge, slurmctld, slurmd and slurm-client."
done

source "$(dirname "$0")/same_as_local.sh"
started=()
stop() {
    timeout 10 scancel --user root 2> /dev/null || true
    kill "${started[@]}" 2> /dev/null || true
    wait
    rm -rf "$conf" "$scratch"
}
trap stop EXIT

host=$(hostname -s)
mkdir -p "$scratch"/{state,spool} "$(dirname $conf)"
chmod 755 "$scratch"
cat > $conf <<CONF
ClusterName=randfeat
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
ReturnToService=2
MinJobAge=600
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=$(free -m | awk '/^Mem/ {print $7}')
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

mungekey --create --keyfile "$scratch/munge.key"
munged --foreground --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
    --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" 2> "$scratch/munge.log" &
started+=($!)
sleep 1
for daemon in slurmctld slurmd; do
    $daemon -D 2> "$scratch/$daemon.log" &
    started+=($!)
done
for _ in {1..30}; do
    [[ $(sinfo -h -o %t 2> /dev/null) == idle ]] && break
    sleep 1
done
[[ $(sinfo -h -o %t) == idle ]] || fail "Slurm did not start: $(tail "$scratch"/*.log)"

same_as_local --profile "$repo/profiles/slurm" --slurm-init-seconds-before-status-checks 5 "$@"
finished=$(squeue -h -t COMPLETED | wc -l)
((finished > 0)) || fail "No job went through Slurm."
echo "$finished jobs ran through Slurm."
