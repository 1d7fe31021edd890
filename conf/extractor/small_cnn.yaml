# A network small enough to train in seconds.
_target_: multibio.trainer.estimator.NetworkClassifier
network:
  _target_: multibio.extractors.small_cnn.SmallCNN
  _partial_: true
  side: 32
  features: 64
trainer: ${trainer}
epochs: 15
batch_size: 16
learning_rate: 0.003
label_smoothing: 0.1
