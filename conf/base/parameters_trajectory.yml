default_inputs:
  # The real flights of trajectory and conflict, from which the predictor that they share learns.
  predictor:
    flights: [sample:quickstart, sample:switzerland]
  trajectory:
    flights: [sample:quickstart, sample:switzerland, sample:simulated_storms]
    echo_tops: sample:simulated_storms
    runways: null

# "The paper" is "Short-Term Trajectory Prediction Based on Hyperparametric Optimisation and a Dual Attention Mechanism".
trajectory:
  # How far ahead to predict. A saved model is bound to these.
  horizons_s: [5, 30, 60, 120, 300]
  # Predictions are issued at each multiple of this.
  issue_every_s: 60
  # paths.geojson holds the latest flights up to this many, of about 25 kB each. Our choice: a map opens that at once.
  geojson_flights: 400
  # The conflict pipeline uses the same predictor, so it follows horizons_s, test_share and predictor.
  # The last flights of each data set, by start time, are held out. The paper's best split.
  test_share: 0.2

  predictor:
    # Each network leaves out its share of the training flights, and those calibrate the bounds.
    networks: 4
    # Of 128 moments each, for each network. Our choice: more gain little on validation flights.
    steps: 2000
    # Simulated flights beside real ones have a predictor of their own, with this share of the steps and the moments.
    # Our choice: their few routes are soon learnt.
    simulated_effort: 0.3
    # How many past flights each prediction consults.
    similar_flights: 16
    # These two bound the memory of training. The latest flights are the ones used.
    training_moments: 80000
    training_points: 3000000
    # Flights join the library as they end. It keeps the latest of them, up to about this many points at 10 s, which
    # take 0.2 GB. With 0, it keeps to the training flights, and no aircraft ahead is consulted.
    # A saved model is bound to this.
    recent_points: 1000000

  # The paper's experiments. They fill its sections of validation.html, and change no prediction.
  paper:
    # Any of LSTM, BiLSTM, CNN-LSTM, CNN-BiLSTM, T-CNN-BiLSTM, F-CNN-BiLSTM and DA-CNN-BiLSTM; [] for none.
    networks: [DA-CNN-BiLSTM]
    # Its spline's step, and the steps in a window.
    step_s: 5.0
    window: 6
    # A small budget: windows drawn in all, and epochs. The batch size is the paper's.
    windows: 12000
    epochs: 8
    batch_size: 256
    # Its Table 2. The search replaces them only if it finds better.
    hyperparameters:
      filters_1: 50
      kernel_1: 3
      stride_1: 1
      filters_2: 50
      kernel_2: 2
      stride_2: 1
      units_1: 80
      units_2: 90
      dropout: 0.2493
      learning_rate: 0.002591
    search:
      method: genetic  # or swarm, or bayesian
      population: 2
      # 0 for no search.
      generations: 2
      # The chance that the genetic search changes each gene of a child. The paper's.
      mutation_rate: 0.01
      # Each candidate has a short training: these epochs, on at most so many windows.
      epochs: 2
      windows: 2560
    # Shares of flights to train on, for its study of split ratios.
    training_shares: []
    # Its section 4.5: the same networks on the input's second data set, each after a search of its own.
    second_dataset:
      windows: 4000
      population: 2
      generations: 1
