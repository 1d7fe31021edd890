# Early features of a frozen ResNet-18, whitened within identities. Use with the modality walker_head.
defaults: [timm@timm, lda@lda, _self_]

timm:
  name: resnet18.tv_in1k
  size: [80, 80]
  stages: [2]
  grid: [3, 3]
lda:
  shrinkage: 0.2
