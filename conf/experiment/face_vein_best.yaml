# @package _global_
defaults:
  - override /dataset: essex_sdumla_vein
  - override /splits: sdumla_unseen
  - override /modality@modality.face: mtcnn_head
  - override /modality@modality.vein: vein_unrolled
  - override /extractor@extractor.face: face_shallow
  - override /extractor@extractor.vein: vein_best
  - override /classifier: cosine
  - override /fusion: calibrated

modalities: [face, vein]

experiment:
  title: Face + finger vein, beyond the paper
  summary: >-
    Verification of people whom nothing was trained or tuned on. Curvature codes of the unrolled finger with elastic
    matching, frozen ResNet-18 features of the head and calibrated fusion stand beside the paper's networks, whose
    embeddings are matched by cosine.
  differences:
    - The vein system was chosen on people 001 to 053 only.
    - The face system was chosen on the development people. Essex has one sitting a person, so hair, light and the background at the crop's edge help to tell people apart.
  headline: [[verification, "Paper's vein, all fingers", EER], [verification, "Best vein, all fingers", EER], [verification, Best fused, EER]]
  tables:
    verification:
      title: Verification of unseen people, over all pairs
      note: The first two rows use all of SDUMLA's fingers. The others use those that are paired with an Essex face.
      rows:
        Paper's vein, all fingers: dataset=sdumla_vein splits.validation=0 modalities=[vein] modality/vein=vein extractor/vein=alexnet_vein
        Best vein, all fingers: dataset=sdumla_vein splits.validation=0 modalities=[vein] extractor/vein=vein_best
        Paper's fused: dataset=essex_sdumla_vein modalities=[face,vein] modality/face=mtcnn modality/vein=vein extractor/face=alexnet_face extractor/vein=alexnet_vein fusion=weighted_sum
        Best face: dataset=essex_sdumla_vein modalities=[face] extractor/face=face_shallow
        Best vein: dataset=essex_sdumla_vein modalities=[vein] extractor/vein=vein_best
        Best fused: dataset=essex_sdumla_vein modalities=[face,vein] extractor/face=face_shallow extractor/vein=vein_best fusion=calibrated
      columns: {EER: metric=eer, FNMR at FMR 0.1%: metric=fnmr_at_fmr_0.001}
      plots: [{kind: det, columns: [EER]}]
