# Any data sets, paired at random into chimeric people: dataset=chimeric dataset/face=orl dataset/vein=fv_usm
defaults:
  - /dataset@face: null
  - /dataset@gait: null
  - /dataset@iris: null
  - /dataset@vein: null
