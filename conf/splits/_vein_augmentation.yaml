augment:
  vein:
    _target_: multibio.splits.augment.Augment
    rotations: 5
    degrees: 10
    levels: 10
    brightness: 0.3
    draw: 32  # for each finger: as many as the face + vein paper trains on
