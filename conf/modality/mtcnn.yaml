# Colour faces from still images, by MTCNN. Where none is found, the central square is used and counted.
_target_: multibio.modalities.mtcnn.MTCNNFace
height: 224
width: 224
margin: 0.0  # on each side of the detected box, as a share of it
min_face: 0.25  # of the image's shorter side; smaller faces are sought only where no larger one is found
