# Every stage in a few minutes, on the shipped, model-written sample.
# It shows that the pipeline works; its accuracy means little.
model:
  name: HuggingFaceTB/SmolLM2-135M-Instruct
data:
  train: numfill:data/sample/train.json
  eval: numfill:data/sample/eval.json
  test: numfill:data/sample/test.json
  validation_rows: 8
  max_train_rows: 32
discover:
  sources:
    - numfill:data/sample/gsm8k.jsonl
    - numfill:data/sample/metamathqa.json
  max_problems: 6
train:
  batch_size: 4
  learning_rate: 1.0e-4
  log_steps: 5
