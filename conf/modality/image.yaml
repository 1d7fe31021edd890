# Any image, resized (bicubic) and nothing more.
_target_: multibio.modalities.images.ResizedImage
height: 224
width: 224
colour: false
