# Iris codes with their matcher, and the vectors that stand in for them in fusion at feature level.
defaults:
  - iris_code
  - /classifier@matcher: hamming
  - log_gabor@vectors
