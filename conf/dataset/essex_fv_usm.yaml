defaults:
  - /dataset@face: essex
  - /dataset@vein: fv_usm
