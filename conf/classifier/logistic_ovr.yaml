_target_: multibio.classifiers.logistic.Logistic
strategy: ovr
C: 10.0
