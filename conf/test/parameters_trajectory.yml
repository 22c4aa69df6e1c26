# Tiny budgets, to try the wiring. Do not trust the scores or the intervals.
default_inputs:
  predictor:
    flights: sample:quickstart
  trajectory:
    flights: sample:quickstart
    echo_tops: null

trajectory:
  predictor: {networks: 2, steps: 300, training_moments: 6000}
  paper:
    networks: [LSTM]
    windows: 1000
    epochs: 1
    search: {generations: 0}
    second_dataset: {windows: 500, generations: 0}
