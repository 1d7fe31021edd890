_target_: multibio.classifiers.logistic.Logistic
strategy: ovo
C: 100.0
