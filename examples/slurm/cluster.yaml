# Every node of a Slurm allocation, with an agent for each of its GPUs. See swarm.sbatch.
version: 1

coordinator:
  address: auto # the node that runs the batch script

keys: cluster-keys # "vesicle cluster init" makes them

nodes:
  - launch: slurm
