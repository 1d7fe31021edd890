# @package _global_
defaults:
  - override /dataset: kth
  - override /splits: kth
  - override /modality@modality.face: walker_head
  - override /modality@modality.gait: step_poses
  - override /extractor@extractor.face: head_best
  - override /extractor@extractor.gait: gait_best
  - override /classifier: cosine
  - override /fusion: sum

protocols: [paper, strict]
modalities: [face, gait]

experiment:
  title: Face + gait, beyond the paper
  summary: >-
    Gradient histograms of phase-aligned silhouettes, frozen ResNet-18 features of the walker's head, and the sum
    of their cosine scores, beside the paper's own systems on the same splits.
  differences:
    - Settings were chosen on inner folds of scenarios d1 to d3, among about 150 variants. Those scenarios are also tested here, so their figures are optimistic. Only d4 is untouched, and it is shown apart.
    - The head takes in hair, hats and some collar, with the background masked out. This is not face recognition in the narrow sense.
  headline: [[identification, Paper's fused, Accuracy], [identification, Best fused, Accuracy]]
  tables:
    identification:
      title: Identification on KTH
      rows:
        Paper's gait: modalities=[gait] modality/gait=gei extractor/gait=cnn_casia_b classifier=logistic_ovr
        Paper's face: modalities=[face] modality/face=retinaface extractor/face=cnn_yale_b classifier=logistic_ovr
        Paper's fused: modalities=[face,gait] modality/gait=gei modality/face=retinaface extractor/gait=cnn_casia_b extractor/face=cnn_yale_b classifier=logistic_ovr fusion=weighted_concatenate
        Best gait: modalities=[gait] extractor/gait=gait_best classifier=cosine
        Best face: modalities=[face] extractor/face=head_best classifier=cosine
        Best fused: modalities=[face,gait] extractor/gait=gait_best extractor/face=head_best classifier=cosine fusion=sum
      columns: {Accuracy: metric=accuracy, EER: metric=eer}
      published: {Paper's gait: [0.89, 0.032], Paper's face: [0.80, 0.055], Paper's fused: [0.973, 0.004]}
      plots: [{kind: cmc, columns: [Accuracy]}]
    scenarios:
      title: Accuracy of the best systems by the probes' scenario
      rows:
        d1, outdoors: only=scenario:d1
        d2, other scale: only=scenario:d2
        d3, other clothes: only=scenario:d3
        d4, indoors (not tuned on): only=scenario:d4
      columns:
        Gait: modalities=[gait]
        Face: modalities=[face]
        Fused: modalities=[face,gait]
