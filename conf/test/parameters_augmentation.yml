# Tiny budgets, to try the wiring. No network is trained unless it is named. Do not trust the scores.
augmentation:
  compare: [smote]
  seeds: 2
  ctgan: {epochs: 2, warm_up_steps: 50}
  cgan: {steps: 250}
