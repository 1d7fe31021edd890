# Generated people, with faces and walks. The files are written to the cache.
_target_: multibio.datasets.synthetic.Synthetic
folder: ${cache}/synthetic
people: 20
sittings: 5
samples_per_sitting: 4
seed: 0
