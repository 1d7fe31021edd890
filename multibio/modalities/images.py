"""Reading image files, and the modalities whose sample is one image."""

import bz2
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from multibio.errors import BadSample, UserError
from multibio.values.images import Prepared
from multibio.values.samples import Sample

MAX_PIXELS = 64_000_000
MAX_BYTES = 512_000_000
MAX_OUTPUT_SIDE = 4096
# Named, because Pillow hands some other formats to outside programs.
FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "GIF", "WEBP", "JPEG2000")


def read_image(path: Path, colour: bool) -> np.ndarray:
    """The upright image as uint8 RGB (height, width, 3) or grey (height, width). Raises BadSample."""
    opener = bz2.open if path.suffix.lower() == ".bz2" else open
    try:
        with opener(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, EOFError) as error:
        raise BadSample(f"cannot read the file: {getattr(error, 'strerror', None) or error}") from error
    return decode_image(data, colour)


def decode_image(data: bytes, colour: bool) -> np.ndarray:
    """As `read_image`, from a file's bytes. 16 bits are scaled to 8, and what is transparent is black."""
    if not data:
        raise BadSample("the file is empty")
    if len(data) > MAX_BYTES:
        raise BadSample(f"the file is over the limit of {MAX_BYTES:,} bytes")
    too_large = BadSample(f"the image is over the limit of {MAX_PIXELS:,} pixels; make it smaller")
    try:
        with Image.open(BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            ImageOps.exif_transpose(image, in_place=True)
            return np.array(_opaque_8_bit(image).convert("RGB" if colour else "L"))
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise BadSample("not a PNG, JPEG, BMP, PGM, PPM, TIFF, GIF or WebP image") from error
    except BadSample:
        raise
    except Exception as error:  # Pillow's decoders report damage with a dozen kinds of error
        raise BadSample(f"the image is damaged: {error}") from error


def _opaque_8_bit(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        raise BadSample("the pixels are floating-point numbers; save the image with 8 or 16 bits")
    if image.mode.startswith("I"):  # Pillow's own conversion clips at 255
        return Image.fromarray(np.rint(np.asarray(image) / 257).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image


def resize(image: np.ndarray, height: int, width: int) -> np.ndarray:
    """Bicubic, without aliasing where it shrinks. Always gives (height, width, channels)."""
    resized = Image.fromarray(image).resize((width, height), Image.Resampling.BICUBIC)
    return np.atleast_3d(np.array(resized))


def checked_size(height: int, width: int) -> tuple[int, int]:
    if not all(isinstance(side, int) and 1 <= side <= MAX_OUTPUT_SIDE for side in (height, width)):
        raise UserError(
            f"A modality's height and width must be whole numbers from 1 to {MAX_OUTPUT_SIDE}, "
            f"not {height!r} and {width!r}."
        )
    return height, width


def checked_number(name: str, value: float, least: float, most: float) -> float:
    if not isinstance(value, int | float) or not least <= value <= most:
        raise UserError(f"A modality's {name} must be a number from {least} to {most}, not {value!r}.")
    return value


def shrunk(image: np.ndarray, longest_side: int) -> tuple[np.ndarray, float]:
    """A copy that is small enough to search, and how many of the image's pixels one of its pixels spans."""
    step = max(1, max(image.shape[:2]) / longest_side)
    height, width = (max(1, round(side / step)) for side in image.shape[:2])
    return resize(image, height, width), step


def or_failure(prepare: Callable[..., Prepared], *arguments: Any) -> Prepared:
    """Call `prepare`, and turn a BadSample into a result that gives the reason."""
    try:
        return prepare(*arguments)
    except BadSample as error:
        return Prepared(None, failure=str(error))


class ImageModality(ABC):
    """A modality whose sample is one image file. A subclass sets `colour` and writes `prepare_image`."""

    colour: bool = False

    def prepare(self, samples: Sequence[Sample]) -> list[Prepared]:
        return [or_failure(self.prepare_sample, sample) for sample in samples]

    def prepare_sample(self, sample: Sample) -> Prepared:
        return self.prepare_image(read_image(sample.path, self.colour))

    @abstractmethod
    def prepare_image(self, image: np.ndarray) -> Prepared:
        """Takes uint8 (height, width), or (height, width, 3) with `colour`. May raise BadSample."""


class ResizedImage(ImageModality):
    """Any image, resized and nothing more."""

    def __init__(self, height: int, width: int, colour: bool) -> None:
        self.size = checked_size(height, width)
        self.colour = colour

    def prepare_image(self, image: np.ndarray) -> Prepared:
        return Prepared(resize(image, *self.size))
