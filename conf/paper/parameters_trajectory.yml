# Public real data, and the paper's experiments.
default_inputs:
  predictor:
    flights: [public:toulouse_arrivals, public:heathrow, public:deeptp, sample:quickstart, sample:switzerland]
  trajectory:
    # The papers' own flights are not public. Arrivals at two airports stand in, and flights with their storms.
    flights: [public:toulouse_arrivals, public:heathrow, public:deeptp]
    echo_tops: public:deeptp

trajectory:
  paper:
    networks: [LSTM, BiLSTM, CNN-LSTM, CNN-BiLSTM, T-CNN-BiLSTM, F-CNN-BiLSTM, DA-CNN-BiLSTM]
    # The paper trains for 100 epochs, on a year of flights.
    epochs: 15
    windows: 8000
    # The paper's population and generations.
    search: {population: 20, generations: 5, epochs: 3, windows: 2560}
    training_shares: [0.6, 0.7, 0.75, 0.8, 0.85, 0.9]
    second_dataset: {windows: 6000, population: 3, generations: 2}
