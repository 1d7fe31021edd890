# The motion of a step, whitened within identities. Use with the modality step_poses.
defaults: [pose_gradients@pose_gradients, lda@lda, _self_]

lda:
  shrinkage: 0.2
