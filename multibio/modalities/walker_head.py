"""A walker's head, averaged over frames and cut out of its background.

A head of ten pixels is noisy in any one frame. The ground and the exposure are those of the day, and
would give away the recording rather than the person, so both are taken out.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from multibio.errors import BadSample
from multibio.modalities.heads import heads_of
from multibio.modalities.images import checked_number, checked_size, or_failure
from multibio.modalities.silhouettes import silhouettes_of
from multibio.modalities.video import Stretch, is_video, part_of, read_frames, stretch_of
from multibio.modalities.walks import Walk
from multibio.values.images import Prepared
from multibio.values.samples import Sample

LIFT = 0.125  # in head heights: the crop takes in hair and hats, and little of the collar
CONTRAST = 50  # grey levels for one standard deviation of the head's brightness
NOISE = 2.5  # grey levels, so that a flat head is not stretched without limit


class WalkerHead:
    """A sample is the `part`-th (from 0) of `parts` equal stretches of a video's longest walk."""

    def __init__(self, height: int, width: int, margin: float) -> None:
        self.size = checked_size(height, width)
        self.framing = 1 + 2 * checked_number("margin", margin, -0.25, 2)

    def prepare(self, samples: Sequence[Sample]) -> list[Prepared]:
        crops_of = lru_cache(maxsize=16)(self._crops)  # the parts of a walk share its segmentation
        return [or_failure(self._mean_head, sample, crops_of) for sample in samples]

    def _crops(self, path: Path, stretch: Stretch) -> np.ndarray:
        """(frames, height, width, 2), facing left: the silhouette, and the brightness within it."""
        if not is_video(path):
            raise BadSample("walker_head needs a video of a walk; for still faces use modality/face=mtcnn")
        frames = read_frames(path, stretch)
        walk = Walk.longest_in(silhouettes_of(frames))
        if not walk.is_of_whole_body:
            raise BadSample("the video shows no whole walker; for close-ups use modality/face=retinaface")
        crops = []
        for frame, figure, head in zip(walk.frames, walk.figures, heads_of(walk), strict=True):
            mask = np.zeros(figure.frame_shape, np.float32)
            mask[figure.top :, figure.left :][: figure.height, : figure.mask.shape[1]] = figure.mask
            layers = np.dstack([mask, mask * cv2.cvtColor(frames[frame], cv2.COLOR_RGB2GRAY)])
            head = head._replace(y=head.y - LIFT * head.side)
            crops.append(head.scaled(self.framing).cut_from(layers, *self.size))
        return np.array(crops)[:, :, :: -1 if walk.heads_right else 1]

    def _mean_head(self, sample: Sample, crops_of: Callable[[Path, Stretch], np.ndarray]) -> Prepared:
        crops = crops_of(sample.path, stretch_of(sample.details))
        start, stop = part_of(len(crops), sample.details)
        cover, grey = np.moveaxis(crops[start:stop].mean(axis=0), -1, 0)
        if cover.sum() < 1:
            raise BadSample("the silhouette has no head in these frames")
        shading = grey - cover * grey.sum() / cover.sum()
        deviation = np.sqrt(np.square(shading).sum() / np.square(cover).sum())
        head = (128 + CONTRAST * shading / (deviation + NOISE)).round().clip(0, 255)
        return Prepared(head.astype(np.uint8)[..., None], counts={"heads averaged": stop - start})
