# Daugman's iris code with its mask. Pairs are [radial, angular], in a sheet's pixels.
_target_: multibio.extractors.iris_code.IrisCode
frequencies: [[0.17, 0.17], [-0.17, 0.17], [0, 0.22]] # one Gabor filter each, in cycles a pixel
sigma: [1.1, 2.2] # of the filters' envelope
fragile: 0.2 # mask responses below this share of their mean size
row_step: 2
