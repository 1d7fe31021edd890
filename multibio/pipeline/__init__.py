"""One run, from a data set to scores."""
