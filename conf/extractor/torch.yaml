# Your own embedder as a torch module and its state dict (.safetensors, .pt or .pth). The rest is as in onnx.yaml.
defaults: [onnx, _self_]

_target_: multibio.extractors.own_embedder.TorchEmbedder
network:
  _target_: torchvision.models.resnet50 # whatever makes your module, such as my_package.IResNet50; add its arguments here
  _partial_: true
weights: ${data_root}/weights/embedder.safetensors
trainer: ${trainer}
