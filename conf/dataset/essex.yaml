_target_: multibio.datasets.essex.Essex
root: ${data_root}/essex
