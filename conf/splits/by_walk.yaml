defaults: [by_image, _self_]

about: Each person's ten walks are split 7/2/1 at random, so that all views of a walk stay together.
separates: capture
keep_apart: capture
paper:
  about: Each person's GEIs are split 70/20/10 at random, so views of one walk lie on both sides.
  keep_apart: null
