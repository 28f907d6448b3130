# `quick`, and beside it a masked model that is tuned to choose among the shortlisted numbers. The
# answer is a blend of the two. On NumHG it is no more accurate than `quick`.
model:
  name: FacebookAI/roberta-large
  dtype: fastest
data:
  train:
    - data/numhg/fold-1/val.csv
    - data/numhg/fold-2/val.csv
    - data/numhg/fold-3/val.csv
    - data/numhg/fold-4/val.csv
  eval: data/numhg/Dev_Numerical_Reasoning.json
  validation_rows: 600
prompt:
  system: null
  headline: numfill:prompts/gap.txt
  max_tokens: 128  # The words around the shortlisted numbers.
rerank:
  enabled: true
  model: FacebookAI/roberta-large  # Named, so that model.name may be any masked model.
  threshold: 1  # Every row is read, which takes longer and gains a little in cross-validation.
train:
  objective: choose
  hardest_share: 0.5  # This half holds 95% of the ranker's mistakes.
  frozen_layers: 8
  learning_rate: 1.5e-5
  warmup_share: 0.06
  dropout: false
  checkpoint_steps: 150
  log_steps: 25
