# The study's 16 configurations within an hour on a laptop. These are also the defaults.
network:
  optimizer: adam
  clip: 1  # Without it, the recurrent networks keep losing what they have learnt.
  patience: 6
search:
  draws: [2, 1]
  prune: true
