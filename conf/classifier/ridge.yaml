_target_: multibio.classifiers.ridge.Ridge
alpha: 0.01 # the penalty, for features scaled to a mean squared length of 1
