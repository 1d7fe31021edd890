_target_: sklearn.neighbors.KNeighborsClassifier
n_neighbors: 5
weights: distance  # plain votes tie, and a tie is never a hit
algorithm: brute
