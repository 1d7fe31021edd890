_target_: multibio.fusion.calibrated.Calibrated
normaliser: min_max  # min_max, z_score, tanh or none
missing: available  # available: use what is there; reject: no score unless all is there
