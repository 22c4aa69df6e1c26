# All three of the paper's searches. Its flights are not public, so those of the traffic wheel serve.
conflict:
  paper:
    searches: [genetic, swarm, bayesian]
    search: {population: 15, generations: 10, samples: 6000}
