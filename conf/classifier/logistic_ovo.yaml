_target_: multibio.classifiers.logistic.Logistic
strategy: ovo
C: 10.0
