defaults: [all_pairs, _vein_augmentation, _self_]

about: >-
  People 001 to 053, and the chimeric people who have their fingers, are for development. Every sample of the
  others is compared with every other.
test: number > 53
validation: 26  # of the 53, to fit the fusion on
draw: {samples: 6}
