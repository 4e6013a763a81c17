# @package _global_
# One Slurm job for each job of a sweep. Needs the slurm extra.
hydra:
  launcher:
    _target_: hydra_plugins.satdyn.SlurmLauncher
    cluster: slurm  # or local, which runs the jobs as processes here
    gpus_per_node: null  # null: each job's model.gpus, and none with backend=openai
    cpus_per_task: 8
    mem_gb: 64
    timeout_min: 720
    max_num_timeout: 20  # how often a job that runs out of time is requeued
    slurm:
      partition: null
      account: null
      qos: null
      constraint: null
      array_parallelism: 256
      setup: null  # shell lines to run first, as in ["export HF_HUB_OFFLINE=1"]
      additional_parameters: {}  # any other option of sbatch
