_target_: multibio.datasets.yale_b.YaleB
root: ${data_root}/yale_b
