# Keller's fuzzy k-nearest neighbours. Classes outside the k neighbours rank below them, by distance.
_target_: multibio.classifiers.fuzzy_knn.FuzzyKNN
k: 9 # cut to the number of training samples
fuzzifier: 1.5 # a neighbour weighs distance^(-2 / (fuzzifier - 1))
unit_length: true # scale each feature vector to length 1 first
