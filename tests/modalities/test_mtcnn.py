import cv2
import numpy as np
from PIL import Image

from multibio.modalities.mtcnn import MTCNNFace
from multibio.values.samples import Sample


def drawn_face(x, y, shape=(200, 240)):
    image = np.full((*shape, 3), (20, 110, 40), np.uint8)
    cv2.ellipse(image, (x, y - 12), (44, 50), 0, 0, 360, (40, 25, 20), -1)
    cv2.ellipse(image, (x, y), (38, 50), 0, 0, 360, (220, 170, 145), -1)
    for side in (-1, 1):
        cv2.ellipse(image, (x + 16 * side, y - 10), (11, 7), 0, 0, 360, (170, 120, 105), -1)
        cv2.ellipse(image, (x + 16 * side, y - 10), (7, 3), 0, 0, 360, (40, 30, 30), -1)
        cv2.line(image, (x + 8 * side, y - 20), (x + 26 * side, y - 20), (70, 45, 35), 3)
    cv2.ellipse(image, (x, y + 12), (8, 3), 0, 0, 360, (150, 100, 85), -1)
    cv2.ellipse(image, (x, y + 27), (14, 4), 0, 0, 360, (150, 70, 70), -1)
    return cv2.GaussianBlur(image, (0, 0), 1.5)


def test_faces_are_cropped_and_misses_counted(tmp_path):
    blank = np.zeros((200, 240, 3), np.uint8)
    blank[:, 20:220] = 99
    large = cv2.resize(drawn_face(150, 110), None, fx=5, fy=5)
    images = [drawn_face(70, 80), blank, large, drawn_face(70, 80, (500, 500)), blank[:5, 30:35]]
    paths = [tmp_path / f"{number}.png" for number in range(len(images) + 1)]
    for path, image in zip(paths, images, strict=False):
        Image.fromarray(image).save(path)
    samples = [Sample("a", "face", path, "a", "a", "") for path in paths]
    modality = MTCNNFace(32, 32, margin=0, min_face=0.25)
    face, missed, large_face, small_face, tiny, absent = modality.prepare(samples)

    for result in (face, large_face, small_face):
        assert result.counts == {"faces detected": 1, "faces not found": 0}
        assert result.image.shape == (32, 32, 3) and (result.image[..., 0] > 130).mean() > 0.6
    for result in (missed, tiny):
        assert result.counts["faces not found"] == 1 and (result.image == 99).all()
    assert absent.image is None and absent.failure
    np.testing.assert_array_equal(modality.prepare(samples[:1])[0].image, face.image)
