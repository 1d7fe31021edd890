# The face + vein paper's vein network. The paper fixes the input and the batch; the widths are ours.
_target_: multibio.trainer.estimator.NetworkClassifier
network:
  _target_: multibio.extractors.alexnet.AlexNet
  _partial_: true
  shape: [100, 300, 1]
  normalise: image  # the choices are in cnn.yaml
  filters: [32, 64, 96, 96, 64]
  padding: [0, 2, 1, 1, 1]
  dense: [512, 512]
  dropout: 0.2
trainer: ${trainer}
epochs: 12
batch_size: 32
learning_rate: 0.001
weight_decay: 0.05
label_smoothing: 0.1
centre_weights: true
