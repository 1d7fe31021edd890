"""Detail images of the stationary (undecimated) wavelet transform (Nason and Silverman 1995)."""

import cv2
import numpy as np
import pywt


def level_filters(wavelet: str, level: int) -> tuple[np.ndarray, np.ndarray]:
    """The low-pass and high-pass filters that reach `level` in one step."""
    bank = pywt.Wavelet(wavelet)
    low = high = np.ones(1)
    for spacing in 2 ** np.arange(level):
        spread = np.zeros((2, (bank.dec_len - 1) * spacing + 1))
        spread[:, ::spacing] = bank.dec_lo, bank.dec_hi
        low, high = np.convolve(low, spread[0]), np.convolve(low, spread[1])
    return low, high


def details(image: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Horizontal, vertical and diagonal details (3, height, width), with the image mirrored at its edges."""
    low, high = low[::-1], high[::-1]  # OpenCV correlates
    pairs = ((low, high), (high, low), (high, high))
    return np.stack([cv2.sepFilter2D(image, -1, along_x, along_y) for along_x, along_y in pairs])
