# The paper's method on one card of 24 to 80 GB. Its values are ours, and have not been tuned.
model:
  # Text only, with plain attention: Qwen3.5's small models need extra kernels to train at speed.
  name: Qwen/Qwen3-4B-Instruct-2507
data:
  train: data/numhg/Train_Numerical_Reasoning.json
  eval: data/numhg/Dev_Numerical_Reasoning.json
discover:
  sources:
    - data/maths/gsm8k_train.parquet
    - data/maths/MetaMathQA-395K.json
  max_problems: 10000
train:
  lora:
    enabled: true  # Training every parameter would take 64 GB of state.
  learning_rate: 1.0e-4
  accumulation: 2
  activation_checkpointing: true
