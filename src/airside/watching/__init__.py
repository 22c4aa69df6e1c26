"""`--watch`: after a run, keep answering as the input grows. `airside.live` gives the answers, and this keeps them."""
