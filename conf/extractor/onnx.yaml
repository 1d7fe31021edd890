# Your own embedder as an ONNX file. The settings suit ArcFace networks; give it colour images, cropped as in its training.
_target_: multibio.extractors.own_embedder.OnnxEmbedder
weights: ${data_root}/weights/embedder.onnx
size: [112, 112] # height, width
channels: rgb # rgb, bgr or grey
mean: 127.5 # the network gets (level - mean) / scale, of levels from 0 to 255; one number, or one a channel
scale: 127.5
mirror: false # average with the features of the mirror image
