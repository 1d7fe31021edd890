_target_: multibio.fusion.likelihood_ratio.LikelihoodRatio
normaliser: min_max  # min_max, z_score, tanh or none
components: 4  # the most Gaussians in a mixture
missing: available  # available: use what is there; reject: no score unless all is there
