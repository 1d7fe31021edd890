defaults: [_common, _self_]

_target_: multibio.splits.closed_set.RandomSplit
about: Each identity's samples are dealt out at random, by whole captures where it has several.
train: null  # a share or a count; give this or `test`
validation: 0.2
test: 0.3
keep_apart: capture
strangers: 0
