defaults: [_common, _self_]

_target_: multibio.splits.given.Given
about: The manifest's split column gives every role.
