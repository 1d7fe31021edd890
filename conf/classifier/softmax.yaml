# A network's own output layer where one was trained on the gallery; otherwise a fitted softmax layer.
_target_: multibio.classifiers.logistic.Softmax
C: 100.0
