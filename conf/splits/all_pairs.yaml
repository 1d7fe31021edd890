defaults: [subject_disjoint, _self_]

about: >-
  People are dealt at random into training, validation and test. In the last two, every sample is compared
  with every other.
enrol: 0
all_pairs: true
