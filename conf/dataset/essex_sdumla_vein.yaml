defaults:
  - /dataset@face: essex
  - /dataset@vein: sdumla_vein
