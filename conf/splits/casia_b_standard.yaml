defaults: [_common, _self_]

_target_: multibio.splits.unseen.CrossView
about: >-
  People 001 to 074 are trained on. The others are enrolled from walks nm-01 to nm-04 of one view at a time,
  and probed with their other walks from all other views.
separates: person
last_trained: 74
gallery: [nm-01, nm-02, nm-03, nm-04]
