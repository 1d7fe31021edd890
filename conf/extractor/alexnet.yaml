# The AlexNet of the face + gait paper's Table 3, trained from scratch.
_target_: multibio.trainer.estimator.NetworkClassifier
network:
  _target_: multibio.extractors.alexnet.AlexNet
  _partial_: true
  shape: [227, 227, 3]
  normalise: local  # the choices are in cnn.yaml
  filters: [96, 256, 384, 384, 256]
  padding: [0, 2, 1, 1, 1]
  dense: [4096, 4096, 256]
  dropout: 0.2
trainer: ${trainer}
epochs: 4
batch_size: 32
learning_rate: 0.0002
weight_decay: 0.05
label_smoothing: 0.1
centre_weights: true
