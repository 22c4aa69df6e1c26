# Tiny budgets, to try the wiring. Do not trust the scores or the intervals.
turbulence:
  simulation: {training_fields: 14, validation_fields: 8, test_fields: 4}
  shear_test_airfields: 1
  paper:
    training_sectors: 2000
    test_sectors: 500
    comparison_sectors: 200
    xgboost: {n_estimators: 20}
  augmentation:
    rows_per_class: 1000
    cgan: {steps: 100}
  control_augmentation:
    rows_per_class: 1000
