_target_: multibio.fusion.concatenate.Concatenate
scaling: variance  # variance: every modality gets the same total variance; none
missing: available  # available: use what is there; reject: no score unless all is there
