"""Training of any classification network, through Lightning."""
