_target_: multibio.classifiers.svm.SVM
strategy: ovr
kernel: linear  # or rbf
C: 10.0
