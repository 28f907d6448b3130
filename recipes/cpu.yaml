# The most accurate recipe for a laptop. A ranker shortlists the numbers that the article supports,
# and a masked model, which fills the blank in place, learns to choose among them.
model:
  name: FacebookAI/roberta-base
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
  max_tokens: 112  # The words around the shortlisted numbers.
train:
  objective: choose
  hardest_share: 0.5  # This half holds 95% of the ranker's mistakes.
  frozen_layers: 4
  learning_rate: 2.0e-5
  warmup_share: 0.06
  dropout: false
  checkpoint_steps: 100
  log_steps: 25
