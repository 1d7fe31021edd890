"""A contact sheet: labelled rows of sample previews, to check preprocessing by eye."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

TILE_HEIGHT = 96
WIDTH = 1400
GAP = 4
LABEL_HEIGHT = 24
PAPER, INK = (240, 240, 238), (30, 30, 30)


def contact_sheet(rows: list[tuple[str, list[np.ndarray]]]) -> np.ndarray:
    """Grey or RGB uint8 previews of any sizes are brought to one height, and a long row wraps."""
    from matplotlib import get_data_path  # slow to import; its font has the accents that Pillow's lacks

    font = ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", 13)
    labels, tiles = [], []
    top, right = 0, 0
    for label, previews in rows:
        text = " ".join(label.split())
        labels.append(((GAP, top + 6), text))
        left, top, right = GAP, top + LABEL_HEIGHT, max(right, 2 * GAP + int(font.getlength(text)))
        for tile in map(_tile, previews):
            if left + tile.width + GAP > WIDTH:
                left, top = GAP, top + TILE_HEIGHT + GAP
            tiles.append((tile, (left, top)))
            left += tile.width + GAP
            right = max(right, left)
        top += TILE_HEIGHT + GAP if previews else 0
    sheet = Image.new("RGB", (min(max(right, GAP), WIDTH), max(top, GAP)), PAPER)
    for tile, corner in tiles:
        sheet.paste(tile, corner)
    draw = ImageDraw.Draw(sheet)
    for corner, text in labels:
        draw.text(corner, text, fill=INK, font=font)
    return np.asarray(sheet)


def _tile(preview: np.ndarray) -> Image.Image:
    image = Image.fromarray(preview[..., 0] if preview.shape[2:] == (1,) else preview).convert("RGB")
    scale = min(TILE_HEIGHT / image.height, (WIDTH - 2 * GAP) / image.width)
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    # Enlarging keeps the pixels, so that a low-resolution sample looks like one.
    return image.resize(size, Image.Resampling.NEAREST if scale > 1 else Image.Resampling.LANCZOS)
