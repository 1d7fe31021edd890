_target_: multibio.datasets.feret.FERET
root: ${data_root}/feret
