# A frozen ResNet-50's stride-8 and stride-16 features on a coarse grid, then whitening of how one face varies.
defaults: [timm@timm, lda@lda, _self_]

timm:
  name: resnet50.a1_in1k
  size: [224, 192]
  stages: [2, 3]
  grid: [3, 2]
  mirror: true
