# Gait energy images, from video, silhouettes or ready GEIs.
_target_: multibio.modalities.gei.GaitEnergyImage
height: 224
width: 224
min_frames: 20  # of the one cycle that a video gives
max_frames: 25
mirror: true  # so that everyone walks to the left, as in CASIA-B's 090 view
