_target_: multibio.classifiers.svm.SVM
strategy: ovr
kernel: rbf  # or linear
C: 10.0
