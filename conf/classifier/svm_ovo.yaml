_target_: multibio.classifiers.svm.SVM
strategy: ovo
kernel: rbf  # or linear
C: 10.0
