"""Tables of runs: planning them, running them and recording them."""
