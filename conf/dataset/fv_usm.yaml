_target_: multibio.datasets.fv_usm.FvUsm
root: ${data_root}/fv_usm
images: auto  # roi, raw, or auto: the ready ROIs if there are any
