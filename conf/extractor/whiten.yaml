_target_: multibio.extractors.subspaces.Whiten
components: 350  # at most
