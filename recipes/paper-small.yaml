# The paper's method on a laptop model, sized for under an hour on two cores.
model:
  name: google/flan-t5-base
data:
  train:
    - data/numhg/fold-1/val.csv
    - data/numhg/fold-2/val.csv
    - data/numhg/fold-3/val.csv
    - data/numhg/fold-4/val.csv
  eval: data/numhg/Dev_Numerical_Reasoning.json
  validation_rows: 200
  max_train_rows: 6000
prompt:
  max_tokens: 160  # About 110 of them go to the article.
discover:
  # The paper draws on MetaMathQA too, which is too large a download for so few problems.
  sources: [data/maths/gsm8k_train.parquet]
  max_problems: 60
train:
  max_steps: 216  # 1,728 samples. Time is the limit, and fresh rows teach more than repeats.
  learning_rate: 2.0e-4
  dropout: false  # Nothing to overfit within one epoch, and it is slow on a CPU.
  checkpoint_steps: 50
postprocess:
  mode: [none, nearest]  # Whichever gets more of the validation rows right.
