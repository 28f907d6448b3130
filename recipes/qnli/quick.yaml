# The study's 16 configurations within an hour on a laptop. These are also the defaults.
network:
  optimizer: adam
  patience: 4
search:
  draws: [3, 1]
  prune: true
