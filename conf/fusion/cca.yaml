_target_: multibio.fusion.cca.CCA
components: 64  # the most that each modality keeps
shrinkage: 0.1  # 0 is plain CCA
missing: available  # available: use what is there; reject: no score unless all is there
