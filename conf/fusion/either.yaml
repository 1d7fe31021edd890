# An upper bound that uses the true labels, not a system.
_target_: multibio.fusion.decisions.Either
missing: available  # available: use what is there; reject: no score unless all is there
