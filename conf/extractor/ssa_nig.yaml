# NIG and wavelet statistics of a face's SSA components, then a weight for each feature.
ssa:
  _target_: multibio.extractors.ssa_nig.SsaNig
  window: 5
  components: [1]
  segment: 16 # pixels square, overlapping by half
  wavelet: coif1
scale:
  _target_: multibio.extractors.fisher_scaler.FisherScaler
  prior_samples: 5
