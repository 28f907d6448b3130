# The built-in model's design, fitted to your data without tuning any language model. A ranker
# shortlists the numbers that the article supports, and a frozen model helps to rerank them.
# With rerank.enabled=false, the ranker answers alone.
model:
  name: FacebookAI/roberta-large
data:
  train:
    - data/numhg/fold-1/val.csv
    - data/numhg/fold-2/val.csv
    - data/numhg/fold-3/val.csv
    - data/numhg/fold-4/val.csv
  eval: data/numhg/Dev_Numerical_Reasoning.json
  validation_rows: 600
rerank:
  enabled: true
train:
  enabled: false
infer:
  enabled: false
