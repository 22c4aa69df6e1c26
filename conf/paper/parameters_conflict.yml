# All three of the paper's searches. Its flights are not public, so those of the traffic wheel serve.
conflict:
  # For some 3,400 conflicts in its small zone.
  learning: {pairs: 6000000}
  paper:
    searches: [genetic, swarm, bayesian]
    search: {population: 15, generations: 10, samples: 6000}
