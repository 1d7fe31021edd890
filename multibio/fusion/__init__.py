"""Rules that join modalities, at feature, score, rank or decision level."""
