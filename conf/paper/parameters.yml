# Public real data, larger simulations and wider searches.
default_inputs:
  turbulence:
    # The paper's own scans are not public.
    scans: public:kassel_windscanner
    site: null
    pilot_reports: null
  trajectory:
    # Whole flights into one airport, as in the paper, whose own are not public.
    flights: public:toulouse_arrivals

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

trajectory:
  paper:
    networks: [LSTM, BiLSTM, CNN-LSTM, CNN-BiLSTM, T-CNN-BiLSTM, F-CNN-BiLSTM, DA-CNN-BiLSTM]
    # The paper trains for 100 epochs.
    epochs: 40
    windows: 16000
    # The paper's population and generations.
    search: {population: 20, generations: 5, epochs: 3}
    training_shares: [0.6, 0.7, 0.75, 0.8, 0.85, 0.9]
