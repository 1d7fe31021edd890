_target_: sklearn.naive_bayes.GaussianNB
var_smoothing: 0.001
