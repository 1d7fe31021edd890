"""SSA-NIG and wavelet statistics of a face (Ammour, Boubchir, Bouden and Ramdani 2020).

The image is read row by row as one signal, and the chosen SSA components are folded back into an image.
That is cut into overlapping square segments. Each gives 13 numbers: mean, deviation, log α and log δ,
then log energy, skewness and entropy of the three detail bands of the third wavelet level.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pywt

from multibio.cores import cores
from multibio.errors import UserError
from multibio.extractors.nig import cumulants, fourth_cumulant, nig_parameters
from multibio.extractors.ssa import reconstruct
from multibio.extractors.stateless import StatelessExtractor
from multibio.extractors.wavelet import details, level_filters
from multibio.values.images import Rows

WAVELET_LEVEL = 3
MAX_WINDOW = 256
NOISE_VARIANCE = 1 / 12  # of rounding to whole grey levels; keeps flat segments finite


class SsaNig(StatelessExtractor):
    """Segments are `segment` pixels square and overlap by half. Colour channels are averaged."""

    def __init__(self, window: int, components: Sequence[int], segment: int, wavelet: str) -> None:
        self.window = window
        self.components = components
        self.segment = segment
        self.wavelet = wavelet

    def transform(self, X: Rows) -> np.ndarray:
        self._check(X.shape)
        _, height, width, _ = X.shape
        down, across = _averaging(height, self.segment), _averaging(width, self.segment).T
        filters = level_filters(self.wavelet, WAVELET_LEVEL)
        features = np.empty((len(X), 13, len(down), across.shape[1]), np.float32)

        def fill(row: np.ndarray, image: np.ndarray) -> None:
            grey = image.mean(axis=2) if image.shape[2] > 1 else image.astype(float)
            component = reconstruct(grey.ravel(), self.window, self.components)
            component = component.reshape(height, width)
            row[:4] = _nig_statistics(component, down, across)
            bands = details(component.astype(np.float32), *filters)
            row[4:] = _wavelet_statistics(bands, down.astype(np.float32), across.astype(np.float32))

        with ThreadPoolExecutor(cores()) as threads:
            list(threads.map(fill, features, X[:]))
        return features.reshape(len(X), np.prod(features.shape[1:]))

    def _check(self, shape: tuple[int, ...]) -> None:
        if len(shape) != 4:
            raise UserError("SSA-NIG takes images, so it must be the first step of its extractor.")
        longest, side = min(MAX_WINDOW, shape[1] * shape[2]), min(shape[1:3])
        if self.window not in range(2, longest + 1) or not isinstance(self.window, int):
            raise UserError(
                f"The SSA window must be a whole number from 2 to {longest}, not {self.window!r}."
            )
        numbers = self.components if isinstance(self.components, list | tuple) else []
        valid = {n for n in numbers if isinstance(n, int) and 1 <= n <= self.window}
        if not 0 < len(valid) == len(numbers):
            raise UserError(
                f"SSA components must be a list of different numbers from 1 to the window ({self.window}), "
                f"such as [1,2], not {self.components!r}."
            )
        if not isinstance(self.segment, int) or not 2 <= self.segment <= side:
            raise UserError(f"The segment must be from 2 pixels to the image's {side}, not {self.segment!r}.")
        if self.wavelet not in pywt.wavelist(kind="discrete"):
            raise UserError(f"{self.wavelet!r} is no discrete wavelet of PyWavelets. Try haar, db2 or coif1.")


def _averaging(length: int, segment: int) -> np.ndarray:
    """(segments, length): each row takes the mean over one segment, and together they cover the length."""
    count = int(np.ceil(2 * (length - segment) / segment)) + 1
    within = np.arange(length) - np.rint(np.linspace(0, length - segment, count))[:, None]
    return ((within >= 0) & (within < segment)) / segment


def _nig_statistics(image: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    squares = image * image
    m1, m2, m3, m4 = (down @ power @ across for power in (image, squares, squares * image, squares * squares))
    variance = cumulants(m1, m2, m3)[0] + NOISE_VARIANCE
    alpha, delta = nig_parameters(variance, fourth_cumulant(m1, m2, m3, m4))
    return np.stack([m1, np.sqrt(variance), np.log(alpha), np.log(delta)])


def _wavelet_statistics(bands: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    squares = bands * bands
    powers = squares + NOISE_VARIANCE
    m1, m2, m3, information = (
        down @ values @ across for values in (bands, squares, squares * bands, powers * np.log(powers))
    )
    variance, third = cumulants(m1, m2, m3)
    energy = m2 + NOISE_VARIANCE
    # Shannon entropy of each coefficient's share of the energy, less its greatest possible value.
    entropy = np.log(energy) - information / energy
    return np.concatenate([np.log(energy), third / (variance + NOISE_VARIANCE) ** 1.5, entropy])
