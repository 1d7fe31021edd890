_target_: multibio.fusion.t_norms.Yager
normaliser: min_max  # min_max, z_score, tanh or none
p: null  # above 0; null fits it
missing: available  # available: use what is there; reject: no score unless all is there
