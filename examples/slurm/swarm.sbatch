#!/bin/bash
# Runs a swarm on a Slurm allocation. Submit it again, and it goes on from its last checkpoint.
#
#   vesicle cluster init                        once, beside cluster.yaml, for the keys
#   sbatch --gpus-per-node=4 swarm.sbatch ../arena.yaml --backend gpu
#
#SBATCH --job-name=vesicle
#SBATCH --nodes=3
#SBATCH --exclusive
#SBATCH --time=24:00:00
# The job outlives a node that fails.
#SBATCH --no-kill
# Five minutes before the time is up, the coordinator is asked to make a checkpoint and end.
#SBATCH --signal=B:TERM@300

set -eu
# These hold for every submission. The script's own arguments are for the first.
flags=(--cluster cluster.yaml --out results)

# With exec, it is vesicle that gets the signal.
if ! compgen -G 'checkpoints/*.checkpoint' >/dev/null; then
  printf '%s\n' "$*" >arguments.txt
  exec vesicle run "$@" --checkpoint checkpoints "${flags[@]}"
elif [ "$*" = "$(cat arguments.txt)" ]; then
  exec vesicle resume checkpoints "${flags[@]}"
fi
echo "The checkpoints here are those of another run: $(cat arguments.txt)" >&2
exit 2
