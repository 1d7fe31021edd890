defaults: [_common, _self_]

_target_: multibio.splits.closed_set.RandomSplit
about: Each person's images are split 70/20/10 at random. The epoch is chosen on the validation part.
validation: 0.2
test: 0.1
keep_apart: null
