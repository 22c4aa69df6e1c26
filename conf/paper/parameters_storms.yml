trajectory:
  weather:
    methods: [no_weather, none, repetition, reweighting, smote, ctgan]
    paper:
      # DeepTP's points are two minutes apart, which leaves nothing in a window of 40 s.
      data: simulated
      networks: [LSTM, CNN-LSTM, CNN-LSTM-Attention, CNN-BiLSTM]
      targets: [published, relative]
      severe_shares: [0.091, 0.13, 0.167, 0.2]
      samplers: [ctgan, smote, repetition]
      windows: 8000
      epochs: 6
      points: 3000
      repeats: 3
      ctgan_epochs: 40
