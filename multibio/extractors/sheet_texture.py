"""The texture of a rubber sheet, made ready for filtering by FFT."""

import cv2
import numpy as np

BLANK_ROWS = 8  # keep the pupil's edge from wrapping round to the limbus


def flattened(sheets: np.ndarray, padded: int) -> tuple[np.ndarray, np.ndarray]:
    """Texture less its local mean and zero where covered, so that the mask adds no edges; and the mask."""
    count, height, width, channels = sheets.shape
    texture, mask = np.zeros((2, count, padded, width), np.float32)
    mask[:, :height] = sheets[..., 1] > 127 if channels == 2 else 1
    for sheet, flat, usable in zip(sheets, texture[:, :height], mask[:, :height], strict=True):
        flat[:] = (sheet[..., 0] - _blur(sheet[..., 0] * usable) / np.maximum(_blur(usable), 1e-6)) * usable
    return texture, mask


def _blur(image: np.ndarray) -> np.ndarray:
    wrapped = cv2.copyMakeBorder(image, 0, 0, 24, 24, cv2.BORDER_WRAP)
    return cv2.GaussianBlur(wrapped, (49, 13), sigmaX=8, sigmaY=2, borderType=cv2.BORDER_REPLICATE)[:, 24:-24]
