_target_: multibio.extractors.pixels.Pixels
longest_side: 48
