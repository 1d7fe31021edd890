_target_: multibio.extractors.subspaces.PCA
components: 100  # at most
