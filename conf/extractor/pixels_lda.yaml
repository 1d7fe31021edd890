# Fisherfaces (Belhumeur et al. 1997), for any kind of image.
defaults: [pixels@pixels, lda@lda]
