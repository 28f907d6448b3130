# The paper's model on one 80 GB card, by QLoRA. It needs the extra `bitsandbytes`.
# Its values are ours, and have not been tuned.
extends: gpu
model:
  name: Qwen/Qwen-72B-Chat
  dtype: bfloat16
discover:
  model: Qwen/Qwen3-4B-Instruct-2507  # The classifier is not quantized, so it must be smaller.
train:
  lora:
    bits: 4
    merge: false  # Merged, the model would take 145 GB again, and four cards to answer.
  batch_size: 4
  accumulation: 4
infer:
  engine: transformers  # vLLM cannot load 4-bit weights.
  batch_size: 4
