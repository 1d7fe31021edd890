defaults: [_common, _self_]

_target_: multibio.splits.closed_set.KFold
about: Each identity's samples are dealt into folds, by whole captures where it has several. Each fold is tested in turn.
folds: 5
keep_apart: capture
