_target_: multibio.extractors.subspaces.LDA
shrinkage: 0.5  # of the scatter within identities, towards a sphere
