# Vein valleys in four directions, as bits. It learns nothing, and is made for the modality vein_unrolled.
_target_: multibio.extractors.curvature.CurvatureCode
size: [32, 72] # rows and columns of the map; the image is resized to twice this
sigma: 1.3 # smoothing, in pixels of the resized image
