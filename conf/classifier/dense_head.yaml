# The face + gait paper's classification model: two dense layers.
_target_: multibio.trainer.estimator.NetworkClassifier
network:
  _target_: multibio.classifiers.dense.DenseHead
  _partial_: true
  hidden: 256
  dropout: 0.5
trainer: ${trainer}
epochs: 20
batch_size: 64
learning_rate: 0.001
weight_decay: 0.05
label_smoothing: 0.1
