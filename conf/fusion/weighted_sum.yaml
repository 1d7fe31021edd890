_target_: multibio.fusion.arithmetic.WeightedSum
normaliser: min_max  # min_max, z_score, tanh or none
weights: null  # one a system; null fits them
missing: available  # available: use what is there; reject: no score unless all is there
