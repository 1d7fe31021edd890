_target_: multibio.datasets.casia_b.CasiaB
root: ${data_root}/casia_b
