# The face + gait paper's CNN (Table 1).
_target_: multibio.trainer.estimator.NetworkClassifier
network:
  _target_: multibio.extractors.gait_face_cnn.GaitFaceCNN
  _partial_: true
  normalise: local  # local (contrast around each pixel), image (mean and variance of each image) or none
  embedding: dense  # dense (1,024 values) or flatten (the 2,304 before them)
trainer: ${trainer}
epochs: 10
batch_size: 16
learning_rate: 0.0005
weight_decay: 0.05
label_smoothing: 0.1
centre_weights: true  # each unit's weights sum to zero; without it, training can stall at chance
