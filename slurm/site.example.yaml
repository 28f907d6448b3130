# A site profile. Copy it to site.yaml and fill it in; docs/cluster.md describes each key.
# The sizes are for the paper recipe, on nodes with eight 80 GB GPUs: see `numfill plan paper`.
account: my-account
partition: gpu
gpu_memory_gb: 80
setup:
  - module load cuda
# qos: normal
# constraint: a100
# container: apptainer exec --nv numfill.sif

# Every job that needs no GPU.
data:
  partition: cpu
  time: "02:00:00"
  cpus: 4
  memory_gb: 32

discover:
  time: "04:00:00"
  gpus: 4
  cpus: 16
  memory_gb: 256

train:
  time: "24:00:00"
  nodes: 6  # The fewest that fit.
  gpus: 8  # on each node
  cpus: 8  # for each GPU
  memory_gb: 256  # Resuming reads the optimizer's state through each host's memory.

infer:
  time: "02:00:00"
  gpus: 4
  cpus: 16
  memory_gb: 256
