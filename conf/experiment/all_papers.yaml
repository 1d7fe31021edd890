# @package _global_
experiment:
  include: [face_gait_casia, face_vein, face_iris]
