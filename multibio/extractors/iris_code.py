"""Daugman's iris code (1993, 2004): the phase quadrant of 2-D Gabor responses on a rubber sheet.

Bits whose response is near zero flip from image to image, so they are masked (Hollingsworth et al. 2009).
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from multibio.errors import UserError
from multibio.extractors.sheet_texture import BLANK_ROWS, flattened
from multibio.extractors.stateless import StatelessExtractor
from multibio.values.images import Rows

MAX_FILTERS = 32


class IrisCode(StatelessExtractor):
    """Gives uint8 (n, bits or mask, columns, bytes). Bits run by filter, real or imaginary, then row."""

    def __init__(
        self, frequencies: Sequence[Sequence[float]], sigma: Sequence[float], fragile: float, row_step: int
    ) -> None:
        self.frequencies = frequencies
        self.sigma = sigma
        self.fragile = fragile
        self.row_step = row_step

    def transform(self, X: Rows) -> np.ndarray:
        self._check(X.shape)
        _, height, width, _ = X.shape
        texture, mask = flattened(X[:], height + BLANK_ROWS)
        rows = slice(self.row_step // 2, height, self.row_step)
        spectra, visible = fft.fft2(texture), mask[:, rows] > 0
        shown = np.maximum(visible.sum(axis=(1, 2), keepdims=True), 1)
        planes = []
        for gabor in self._bank(height + BLANK_ROWS, width):
            response = fft.ifft(fft.ifft(spectra * gabor, axis=1)[:, rows])
            for part in (response.real, response.imag):
                strength = np.abs(part) * visible
                typical = strength.sum(axis=(1, 2), keepdims=True) / shown
                # The floor keeps rounding errors in a blank sheet from passing as texture.
                planes.append([part > 0, strength > np.maximum(self.fragile * typical, 1e-3)])
        bits = np.array(planes).transpose(2, 1, 4, 0, 3)
        return np.packbits(bits.reshape(len(X), 2, width, -1), axis=3)

    def _bank(self, height: int, width: int) -> np.ndarray:
        down, across = np.array(self.frequencies).T[..., None, None]
        exponent = ((fft.fftfreq(height)[:, None] - down) * self.sigma[0]) ** 2
        exponent = exponent + ((fft.fftfreq(width) - across) * self.sigma[1]) ** 2
        bank = np.exp(-2 * np.pi**2 * exponent)
        return np.where(bank > 1e-9, bank, 0).astype(np.float32)  # subnormal numbers are slow

    def _check(self, shape: tuple[int, ...]) -> None:
        if len(shape) != 4 or shape[3] > 2:
            raise UserError("Iris codes are made from rubber sheets, as from modality `iris`.")
        waves = self.frequencies
        if not (
            isinstance(waves, Sequence)
            and 1 <= len(waves) <= MAX_FILTERS
            and all(_is_pair(wave, -0.5, 0.5) for wave in waves)
        ):
            raise UserError(
                f"The iris code's frequencies must be 1 to {MAX_FILTERS} pairs in cycles a pixel, "
                f"from -0.5 to 0.5, such as [[0, 0.2]], not {waves!r}."
            )
        if not _is_pair(self.sigma, 0.1, 100):
            raise UserError(f"The iris code's sigma must be two lengths from 0.1 to 100, not {self.sigma!r}.")
        if not isinstance(self.fragile, int | float) or not 0 <= self.fragile <= 2:
            raise UserError(f"The iris code's fragile must be from 0 to 2, not {self.fragile!r}.")
        if not isinstance(self.row_step, int) or not 1 <= self.row_step <= shape[1]:
            raise UserError(f"The iris code's row_step must be from 1 to {shape[1]}, not {self.row_step!r}.")


def _is_pair(value: object, least: float, most: float) -> bool:
    match value:
        case [int() | float() as first, int() | float() as second]:
            return least <= first <= most and least <= second <= most
    return False
