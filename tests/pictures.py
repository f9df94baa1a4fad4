"""Pictures of our own, which stand in for Valve's."""

import io

from matplotlib.image import imsave


def png(shade, width=8, height=8):
    """A plain picture, whose colour differs with `shade`."""
    file, colour = io.BytesIO(), [shade * step % 256 / 255 for step in (37, 101, 163)]
    imsave(file, [[colour] * width] * height, format="png")
    return file.getvalue()
