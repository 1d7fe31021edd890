# Your own embedder as a torch module and its state dict (.safetensors, .pt or .pth). The rest is as in onnx.yaml.
defaults: [onnx, _self_]

_target_: multibio.extractors.own_embedder.TorchEmbedder
network:
  _target_: ??? # a class or function that makes the module, such as my_package.IResNet50; its arguments go beside it
  _partial_: true
weights: ${data_root}/weights/embedder.safetensors
trainer: ${trainer}
