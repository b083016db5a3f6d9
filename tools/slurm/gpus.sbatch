#!/usr/bin/env bash
# A run or a scaling study on nodes with several GPUs, with one rank for each GPU. A run from an input
# file is requeued until it is done, and all its turns add to one log.
#
#   sbatch gpus.sbatch INPUT.ups [OPTION...]
#   sbatch gpus.sbatch --restart run.uda
#   sbatch gpus.sbatch scale INPUT.ups --ranks 4,8 [OPTION...]
#
# SELVAGE names the program, built with the cuda preset. Add your account, partition and modules,
# and keep the next lines in step with a node: as many tasks as GPUs, and its cores shared out.
#SBATCH --job-name=selvage
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=01:00:00
# The ranks get this two to three minutes before the limit, write a checkpoint and end.
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

program=${SELVAGE:-selvage}
most_turns=${SELVAGE_MOST_TURNS:-100}

# GPUs are asked for by node and not by task, so that each rank sees all of its node's. It takes one
# that is near its cores. Add --mpi=pmix if that is not the default; srun --mpi=list shows the
# choices. Some versions of srun do not inherit the cores of a task. --wait ends the others if one
# rank dies.
launcher=(srun --wait=120 "--cpus-per-task=${SLURM_CPUS_PER_TASK:?start this with sbatch}")

if [[ ${1:-} == scale ]]; then
  # The study calls srun itself. Fewer ranks than a node has GPUs share out the spare ones.
  exec "$program" scale --launcher "${launcher[*]}" "${@:2}"
fi
if [[ " $* " == *" --restart"[\ =]* ]]; then
  exec "${launcher[@]}" "$program" "$@"
fi

turn=$((${SLURM_RESTART_COUNT:-0} + 1))
echo "== turn $turn of job $SLURM_JOB_ID, $(date)"
status=0
"${launcher[@]}" "$program" "$@" --resume || status=$?
# This status means that the run was stopped before its end, or has lost a node.
if ((status == 75 && turn < most_turns)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
