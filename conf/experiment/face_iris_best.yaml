# @package _global_
defaults:
  - override /dataset: orl_casia_iris
  - override /splits: face_iris
  - override /extractor@extractor.face: face_best
  - override /extractor@extractor.iris: iris_best
  - override /classifier: ridge
  - override /fusion: calibrated

modalities: [face, iris]

experiment:
  title: Face + iris, beyond the paper
  summary: >-
    Frozen ResNet-50 features with a ridge classifier for faces, Daugman's codes for irises, and calibrated
    fusion, beside the paper's own systems on the same splits.
  differences:
    - The face system was chosen on Essex, Yale B and inner folds of three ORL images a person. Those images are probes in some draws.
    - The iris system was chosen on odd-numbered people. They take part in the identification draws, and not in verification.
  headline: [[identification, Best face, Accuracy], [identification, Best fused, Accuracy], [verification, Best iris, EER]]
  tables:
    identification:
      title: Identification on ORL and CASIA, with 3 training images of 7
      rows:
        Paper's face: modalities=[face] modality/face=viola_jones extractor/face=ssa_nig classifier=fuzzy_knn
        Paper's iris: modalities=[iris] extractor/iris=log_gabor_srkda classifier=fuzzy_knn
        Paper's fused: modalities=[face,iris] modality/face=viola_jones extractor/face=ssa_nig extractor/iris=log_gabor_srkda classifier=fuzzy_knn fusion=max
        Best face: modalities=[face] extractor/face=face_best classifier=ridge
        Best iris: modalities=[iris] extractor/iris=iris_best classifier=ridge
        Best fused: modalities=[face,iris] extractor/face=face_best extractor/iris=iris_best classifier=ridge fusion=calibrated
      columns: {Accuracy: metric=accuracy, EER: metric=eer}
      published: {Paper's face: [0.97, null], Paper's iris: [0.9675, null], Paper's fused: [0.9916, null]}
      plots: [{kind: cmc, columns: [Accuracy]}]
    verification:
      title: Verification of unseen irises, over all pairs
      note: An image that cannot be segmented counts as a rejection.
      set: dataset=casia_iris splits=iris_even_people modalities=[iris]
      rows:
        Paper's iris: extractor/iris=log_gabor_srkda classifier=cosine
        Best iris: extractor/iris=iris_best classifier=cosine
      columns: {EER: metric=eer, FNMR at FMR 0.01%: metric=fnmr_at_fmr_0.0001, Failure to acquire: metric=fta}
      plots: [{kind: det, columns: [EER]}]
