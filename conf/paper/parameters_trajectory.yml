# Public real data, and the paper's experiments.
default_inputs:
  trajectory:
    # Whole flights into one airport, as in the papers, whose own are not public; and flights with their storms.
    flights: [public:toulouse_arrivals, public:deeptp]
    echo_tops: public:deeptp

trajectory:
  paper:
    networks: [LSTM, BiLSTM, CNN-LSTM, CNN-BiLSTM, T-CNN-BiLSTM, F-CNN-BiLSTM, DA-CNN-BiLSTM]
    # The paper trains for 100 epochs.
    epochs: 40
    windows: 16000
    # The paper's population and generations.
    search: {population: 20, generations: 5, epochs: 3}
    training_shares: [0.6, 0.7, 0.75, 0.8, 0.85, 0.9]
  weather:
    methods: [no_weather, none, repetition, reweighting, smote, ctgan]
    paper:
      # DeepTP's points are two minutes apart, which leaves nothing in a window of 40 s.
      data: simulated
      networks: [LSTM, CNN-LSTM, CNN-LSTM-Attention, CNN-BiLSTM]
      targets: [published, relative]
      severe_shares: [0.091, 0.13, 0.167, 0.2]
      samplers: [ctgan, smote]
      epochs: 5
      ctgan_epochs: 300
