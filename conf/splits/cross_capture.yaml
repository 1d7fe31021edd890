defaults: [_common, _self_]

_target_: multibio.splits.closed_set.HeldOut
about: Each capture is tested in turn, after training on the others.
separates: capture
column: capture
