# Any pretrained timm network, fine-tuned with a plain softmax.
_target_: multibio.trainer.estimator.NetworkClassifier
network:
  _target_: multibio.extractors.fine_tuned.FineTuned
  _partial_: true
  name: resnet18.a1_in1k
  size: [96, 96] # [height, width] that images are resized to
  stage: 3 # in a ResNet, 0 to 4 have the strides 2 to 32; null is the final embedding
  grid: [3, 3] # rows and columns that the stage is averaged over
  features: 256
  jitter: 0.08 # random shift, stretch and shear in training, as a share of the image
trainer: ${trainer}
epochs: 12
batch_size: 32
learning_rate: 0.001
weight_decay: 0.05
