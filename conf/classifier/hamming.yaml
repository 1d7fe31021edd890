# Masked Hamming distance of iris codes. Lengths are columns of the code: 1.5° each in a sheet of 240.
_target_: multibio.classifiers.hamming.Hamming
rotation: 20 # the head's tilt is searched this far each way
sectors: 8
slack: 1 # each sector may turn this much more, as the circles are never exact
stride: 2 # compare every second column: neighbours say nearly the same
