_target_: multibio.classifiers.boosting.GradientBoosting
rounds: 100
depth: 3
learning_rate: 0.1
