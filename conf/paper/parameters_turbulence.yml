# Public real data, larger simulations and wider searches.
default_inputs:
  turbulence:
    # The paper's own scans are not public.
    scans: public:kassel_windscanner
    site: null
    pilot_reports: null

turbulence:
  simulation: {training_fields: 900, validation_fields: 600, test_fields: 600}
  paper:
    comparison_sectors: 48000
    grids:
      xgboost_learning_rate: [0.01, 0.03, 0.1, 0.3]
      xgboost_max_depth: [3, 6, 9]
      knn_neighbours: [3, 5, 11, 25, 51]
      svm_c: [1.0, 10.0, 100.0, 1000.0]
      forest_max_depth: [6, 12, 24]
