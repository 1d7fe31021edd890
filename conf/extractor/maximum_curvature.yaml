# The centre lines of veins (Miura et al. 2007), for the classifier miura.
_target_: multibio.extractors.curvature.MaximumCurvature
size: [32, 72] # rows and columns of the map; the image is resized to twice this
sigma: 1.5 # smoothing, in pixels of the resized image
