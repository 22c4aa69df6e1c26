"""The steps of the dual-attention CNN-BiLSTM paper: its windows, its search, its seven networks and its figures."""
