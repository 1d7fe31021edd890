# An equalised face cropped by its eye centres, above its eye, nose and mouth regions.
_target_: multibio.modalities.viola_jones.ViolaJonesFace
smallest_face: 0.25 # of the image's shorter side
