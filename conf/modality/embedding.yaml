# Ready feature vectors, from .npy or .npz files.
_target_: multibio.modalities.embeddings.Embeddings
