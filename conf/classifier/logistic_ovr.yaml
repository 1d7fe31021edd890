_target_: multibio.classifiers.logistic.Logistic
strategy: ovr
C: 100.0
