_target_: multibio.datasets.sdumla_vein.SdumlaVein
root: ${data_root}/sdumla_vein
