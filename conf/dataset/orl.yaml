_target_: multibio.datasets.orl.ORL
root: ${data_root}/orl
