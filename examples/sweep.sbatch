#!/bin/bash
# A sweep shared among four ranks, a GPU each. Submit it again after a time limit or a failure, and it carries on.
#SBATCH --job-name=lockstep
#SBATCH --ntasks=4
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=8
#SBATCH --time=00:30:00
set -euo pipefail

# The CPU reference needs its cores. With Open MPI, which binds a rank to one core, use
#     mpirun --bind-to none lockstep sweep ...
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    lockstep sweep gemm m=n=k=256..8192 type=f32,f64 --require-gpu --shard auto --resume -o gemm.jsonl

# A rank that finishes exits 0. The verdict is this command's exit status.
lockstep plot gemm.*.jsonl -o report
