_target_: multibio.datasets.kth.KTH
root: ${data_root}/kth
faces_per_person: 45
