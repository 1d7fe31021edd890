_target_: multibio.fusion.ranks.Borda
missing: available  # available: use what is there; reject: no score unless all is there
