# The winning system at its own scale. Each value is marked as the paper's or ours.
# The paper trained on 80 GB A800s, and does not say how many. See docs/cluster.md.
model:
  name: Qwen/Qwen-72B-Chat  # paper
  dtype: bfloat16  # paper
data:
  # paper: the SemEval files. The test file cannot be fetched, so place it by hand.
  train: data/numhg/Train_Numerical_Reasoning.json
  eval: data/numhg/Dev_Numerical_Reasoning.json
  test: data/numhg/Test_Numerical_Reasoning.json
  require_test: true  # ours
  validation_rows: 500  # ours, to choose postprocess.mode. The paper trained on every row
  drop_eval_overlap: true  # ours: keeps the dev score honest
prompt:
  max_tokens: 2032  # paper: 2,048 tokens, of which we leave 16 to the answer
discover:
  sources:  # paper
    - data/maths/gsm8k_train.parquet
    - data/maths/MetaMathQA-395K.json
  variable_only: true  # paper
  keep: application  # paper
  classifier: local  # ours: the base model, since the paper names none
  engine: vllm  # ours
augment:
  enabled: true  # paper
  copies: 1  # ours
align:
  enabled: true  # paper
train:
  deepspeed: zero3  # paper, as is training every parameter
  batch_size: 8  # paper; taking it as per GPU is ours
  accumulation: 1  # paper
  learning_rate: 5.0e-6  # paper, as is the cosine decay
  epochs: 3  # paper
  warmup_share: 0.03  # ours
  activation_checkpointing: true  # ours
  checkpoint_steps: 200  # ours
infer:
  engine: vllm  # paper
  temperature: 0  # ours: the paper decoded with the model's defaults
  constrain: true  # ours
postprocess:
  mode: [none, nearest]  # ours: the paper proposes nearest, but its submitted run had none
submit:
  answers: numeric  # ours: for the competition. For NumHG's scorer, send submission-written.csv
