# Eigenfaces (Turk and Pentland 1991), for any kind of image.
defaults: [pixels@pixels, pca@pca]
