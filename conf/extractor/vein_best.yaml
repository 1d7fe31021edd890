# Vein codes with their matcher, and the vectors that stand in for them in fusion at feature level.
defaults:
  - curvature_code
  - /classifier@matcher: miura
  - pixels_lda@vectors
