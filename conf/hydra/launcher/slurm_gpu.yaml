# An example: one GPU and eight cores a job. Set the partition and sizes to your cluster's.
defaults: [submitit_slurm]

partition: null
timeout_min: 120
cpus_per_task: 8
gpus_per_node: 1
mem_gb: 32
array_parallelism: 16
