# Tiny budgets, to try the wiring. Do not trust the intervals.
default_inputs:
  holding:
    flights: sample:simulated_airport

holding:
  learning: {splits: 1, resamples: 3}
