default_inputs:
  trajectory:
    flights: [sample:quickstart, sample:switzerland, sample:simulated_storms]
    echo_tops: sample:simulated_storms

# "The paper" is "Short-Term Trajectory Prediction Based on Hyperparametric Optimisation and a Dual Attention Mechanism".
trajectory:
  # How far ahead to predict. A saved model is bound to these.
  horizons_s: [5, 30, 60, 120, 300]
  # Predictions are issued at each multiple of this.
  issue_every_s: 60
  # The last flights of each data set, by start time, are held out. The paper's best split.
  test_share: 0.2

  predictor:
    # Each network leaves out its share of the training flights, and those calibrate the bounds.
    networks: 4
    # Of 128 moments each, for each network. More gave no gain on validation flights.
    steps: 3000
    # How many past flights each prediction consults.
    similar_flights: 16
    # These two bound the memory of training. The latest flights are the ones used.
    training_moments: 120000
    training_points: 3000000

  # The paper's experiments. They fill its section of the report, and not the table of predictions.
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
      # Of each candidate's short training.
      epochs: 1
    # Shares of flights to train on, for its study of split ratios.
    training_shares: []

  # Used only with `echo_tops`. Here "the paper" is that on CTGAN and LSTMs in severe weather; see docs/weather.md.
  weather:
    # How long after its own time a frame reaches you. No prediction sees it sooner.
    delay_s: 0.0
    # A saved model is bound to these.
    cubes:
      # 32 cells of this size reach 128 km ahead: five minutes of flight, and a pilot's look beyond.
      cell_m: 4000.0
      # The layers are this far below and above the aircraft. Our choice.
      layer_ft: 5000.0
      # The paper's thresholds. Weather is severe where the tops ahead pass both.
      severe_max_ft: 25000.0
      severe_mean_ft: 2000.0
    # Each is trained and scored. The best on validation flights makes the predictions; give one to force it.
    methods: [no_weather, none, repetition, reweighting, ctgan]  # or smote
    # Networks for each method. Each has its own seed, and leaves out its own span of the training flights.
    seeds: 3
    # What severe flights are raised to, by every method but `none`. It beat the paper's 0.13 on validation flights.
    severe_share: 0.4
    # Windows drawn from the training flights, which bounds the memory; and steps of 128 for each network.
    windows: 40000
    steps: 2000
    ctgan_epochs: 15

    # The paper's experiments. They fill its section of the report, and not the table of predictions.
    paper:
      # Or `simulated`, to run them on the storm simulator whatever the input is.
      data: input
      # Any of LSTM, CNN-LSTM, CNN-LSTM-Attention and CNN-BiLSTM; [] for none.
      networks: [LSTM]
      # `published` is scaled positions, and `relative` departures from dead reckoning.
      targets: [published]
      # Beside its 4.7% with no augmentation. It finds the greatest gain at 13%.
      severe_shares: [0.13]
      # Only the first network is trained with a second sampler or a second kind of target.
      samplers: [ctgan]
      # Its window, in points a second apart.
      window: 40
      # A small budget. Its own table of settings is missing.
      windows: 12000
      epochs: 4
      units: 32
      ctgan_epochs: 100
