"""The dual-attention CNN-BiLSTM paper: its windows, its seven networks and its experiments."""
