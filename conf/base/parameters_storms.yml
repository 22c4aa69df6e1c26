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
    methods: [no_weather, none, repetition, reweighting]  # or smote, or ctgan
    # Networks for each method. Each has its own seed, and leaves out its own span of the training flights.
    seeds: 3
    # The share of training that windows near severe weather are raised to, by every method but `none`. Our choice.
    severe_share: 0.4
    # Windows drawn from the training flights, which bounds the memory; and steps of 128 for each network.
    windows: 40000
    steps: 2000
    # Only if `methods` has ctgan.
    ctgan_epochs: 15

    # The paper's experiments. They fill its chapter of validation.html, and not the table of predictions.
    paper:
      # Or `simulated`, to run them on the storm simulator in place of the input's flights and echo tops.
      data: input
      # Any of LSTM, CNN-LSTM, CNN-LSTM-Attention and CNN-BiLSTM; [] leaves the whole paper out.
      networks: [LSTM]
      # Time counts from take-off or, for a flight that is not seen to take off, from when it is nearest the waypoint.
      alignment:
        field_elevation_ft: 0.0
        # [latitude, longitude], or null for the middle of the flights.
        waypoint: null
        # Flights that pass further off are left out. The paper has one route; this takes in all that cross a sector.
        waypoint_radius_m: 200000.0
      # Its Table 3: single points drawn, the encodings of the weather that are compared, and the seeds for each.
      points: 2000
      encodings: [leave_one_out, target, one_hot]
      repeats: 1
      # `published` is scaled positions, and `relative` departures from dead reckoning.
      targets: [published]
      # Beside its 4.7% with no augmentation. It finds the greatest gain at 13%.
      severe_shares: [0.13]
      # Any of ctgan, smote and repetition. Only the first network, with the first kind of target, meets them all.
      samplers: [ctgan]
      # Its window, in points a second apart.
      window: 40
      # A small budget. Its own table of settings is missing.
      windows: 6000
      epochs: 4
      units: 32
      # After its warm-up, on the single points and on the windows alike.
      ctgan_epochs: 25
