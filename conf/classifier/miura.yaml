# The best correlation of two vein maps over all shifts.
_target_: multibio.classifiers.miura.Miura
roll: 14 # rows searched up and down; on vein_unrolled, a row of 32 is about 4 degrees
shift: 14 # columns searched each way along the finger
blocks: 3 # along the finger; 1 is rigid matching
slack: 1 # rows that a block may lie off the common shift
