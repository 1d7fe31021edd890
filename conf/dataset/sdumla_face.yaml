_target_: multibio.datasets.sdumla_face.SdumlaFace
root: ${data_root}/sdumla_face
