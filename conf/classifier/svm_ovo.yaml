_target_: multibio.classifiers.svm.SVM
strategy: ovo
kernel: linear  # or rbf
C: 10.0
