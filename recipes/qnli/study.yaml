# Yang's settings, each marked as the study's or ours. It takes days of CPU time: use --site.
run_dir: runs/qnli-study
network:
  optimizer: sgd  # study
  clip: null  # study: it names none
  dropout: 0.2  # study
  epochs: 1000  # study
  patience: null  # study: no early stopping
  learning_rate: 0.03  # ours, for `qnli train`: the study's best fell above 0.01
search:
  draws: [8, 5]  # study: 5 to 13 models a configuration, then more from narrower ranges
  prune: false  # study
  ranges:
    learning_rate: [1.0e-4, 1.0e-1]  # study
    batch_size: [16, 256]  # ours, as are the rest
    embedding_size: [16, 256]
    hidden_size: [16, 256]
    layers: [1, 4]
    blocks: [1, 4]
    heads: [1, 8]
