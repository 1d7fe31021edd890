# Grey faces from a walking video or a still image, by RetinaFace with MobileNet-0.25.
_target_: multibio.modalities.retinaface.RetinaFace
backbone: mobilenet0.25
weights: ${data_root}/weights/mobilenet0.25_Final.pth
height: 224
width: 224
margin: 0.25  # on each side of the head (in a still, the face), as a share of it; takes in the hair
threshold: 0.5  # the detector's score
frames_searched: 5  # for each video sample
mirror: true  # so that every walker faces left
