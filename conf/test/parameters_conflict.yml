# Tiny budgets, to try the wiring. Do not trust the scores.
default_inputs:
  conflict:
    flights: sample:quickstart

conflict:
  learning: {pairs: 600000, test_pairs: 200000, trees: 30, rvm_samples: 600}
  paper:
    search: {population: 3, generations: 1, samples: 300}
  augmentation: {rows_per_class: 400}
