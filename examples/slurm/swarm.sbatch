#!/bin/bash
# Runs a swarm on a Slurm allocation. Submit it again, and it goes on from its last checkpoint.
#
#   vesicle cluster init                        once, beside cluster.yaml, for the keys
#   sbatch --gpus-per-node=4 swarm.sbatch ../arena.yaml --backend gpu
#
#SBATCH --job-name=vesicle
# Jobs of one name take turns. To run another swarm meanwhile, give it its own folder and --job-name.
#SBATCH --dependency=singleton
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

exists() { compgen -G "$1" >/dev/null; }
refuse() {
  echo "$1" >&2
  echo 'To start anew, submit from another folder, or move arguments.txt, checkpoints and results away.' >&2
  exit 2
}

# The first submission claims the folder. With noclobber, that file is never replaced.
if [ ! -e arguments.txt ]; then
  if exists 'results/*' || exists 'checkpoints/*'; then refuse 'The files here are those of another run.'; fi
  set -o noclobber
  printf '%s\n' "$*" >arguments.txt
elif [ "$*" != "$(cat arguments.txt)" ]; then
  refuse "This folder is that of another run: $(cat arguments.txt)"
elif exists 'checkpoints/*.checkpoint'; then
  # With exec, it is vesicle that gets the signal.
  exec vesicle resume checkpoints "${flags[@]}"
elif [ -e results/run.json ]; then
  refuse 'The run here has its results, and no checkpoint to go on from.'
else
  # The last job was killed before its first checkpoint, so the rows that it left must be made again.
  flags+=(--overwrite)
fi
exec vesicle run "$@" --checkpoint checkpoints "${flags[@]}"
