# The face + vein paper's face network. The paper fixes the input, the zero padding and the batch; the widths are ours.
_target_: multibio.trainer.estimator.NetworkClassifier
network:
  _target_: multibio.extractors.alexnet.AlexNet
  _partial_: true
  shape: [224, 224, 3]
  normalise: image  # the choices are in cnn.yaml
  filters: [32, 64, 96, 96, 64]
  padding: [2, 2, 1, 1, 1]
  dense: [512, 512]
  dropout: 0.2
trainer: ${trainer}
epochs: 12
batch_size: 32
learning_rate: 0.001
weight_decay: 0.05
label_smoothing: 0.1
centre_weights: true
