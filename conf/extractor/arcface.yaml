# Any pretrained timm network, fine-tuned with an angular margin. Compare its embeddings by cosine.
defaults: [fine_tuned, _self_]

_target_: multibio.trainer.arcface.ArcFace
margin: 0.4 # radians
scale: 30
