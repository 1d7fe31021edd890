"""The pixels themselves, as a baseline."""

import cv2
import numpy as np

from multibio.extractors.stateless import StatelessExtractor


class Pixels(StatelessExtractor):
    """Each image shrunk, and scaled to zero mean and unit length."""

    def __init__(self, longest_side: int) -> None:
        self.longest_side = longest_side

    def transform(self, X: np.ndarray) -> np.ndarray:
        scale = min(1, self.longest_side / max(X.shape[1:3]))
        size = (max(1, round(X.shape[2] * scale)), max(1, round(X.shape[1] * scale)))
        planes = np.moveaxis(X, 3, 1).reshape(-1, *X.shape[1:3])
        shrunk = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes]
        pixels = np.array(shrunk, np.float32).reshape(len(X), -1)
        pixels -= pixels.mean(axis=1, keepdims=True)
        return pixels / np.maximum(np.linalg.norm(pixels, axis=1, keepdims=True), 1e-6)
