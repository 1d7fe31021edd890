defaults: [subject_disjoint, _self_]

about: >-
  People are dealt at random into training, validation and test. In the last two, some people are never
  enrolled, and the others are enrolled from some of their samples and probed with the rest.
strangers: 0.3
