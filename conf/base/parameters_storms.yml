trajectory:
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
