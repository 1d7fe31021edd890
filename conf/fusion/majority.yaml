_target_: multibio.fusion.decisions.Majority
fmr: null  # each system's threshold is set at this FMR; null sets it at the EER
missing: available  # available: use what is there; reject: no score unless all is there
