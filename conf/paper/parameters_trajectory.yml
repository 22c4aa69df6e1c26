# Public real data, and the paper's experiments.
default_inputs:
  predictor:
    flights: [public:toulouse_arrivals, public:deeptp, sample:quickstart, sample:switzerland]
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
