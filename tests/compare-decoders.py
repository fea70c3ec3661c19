#!/usr/bin/env python3
"""Compares Espalier's reading of image files with that of other decoders.

    pip install numpy pypng tifffile imagecodecs; apt-get install imagemagick
    tests/compare-decoders.py _build/src/cli/espalier-cli FOLDER...

Each page of each PNG, BMP and TIFF file directly inside the folders is converted to a float TIFF,
and compared with what PyPNG, ImageMagick or tifffile reads. None of these readers is built on
libpng, GdkPixbuf or libtiff. The status is 1 if any page differs.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import png  # type: ignore[import-untyped]
import tifffile
from numpy.typing import NDArray

Pixels = NDArray[np.float64]  # rows, columns and channels, with 0 to 1 for the file's range

EXACT = 1e-7  # the rounding of a 32-bit float


def read_png(path: Path) -> list[Pixels]:
    width, height, rows, info = png.Reader(bytes=path.read_bytes()).read()
    samples = np.array([list(row) for row in rows]).reshape(height, width, info["planes"])
    if "palette" in info and info["planes"] == 1:
        return [np.array([entry[:3] for entry in info["palette"]])[samples[..., 0]] / 255]
    return [samples[..., : 1 if info["greyscale"] else 3] / (2 ** info["bitdepth"] - 1)]


def read_bmp(path: Path) -> list[Pixels]:
    command = ["convert", f"bmp:{path}", "-alpha", "off", "-depth", "8", "ppm:-"]
    ppm = subprocess.run(command, capture_output=True, check=True).stdout
    width, height = map(int, ppm.split(maxsplit=3)[1:3])
    samples = np.frombuffer(ppm[-3 * width * height :], dtype=np.uint8)
    return [samples.reshape(height, width, 3) / 255]


def read_tiff_page(page: tifffile.TiffPage) -> Pixels:
    samples = page.asarray()
    if page.samplesperpixel == 1:
        samples = samples[..., np.newaxis]
    elif page.planarconfig == tifffile.PLANARCONFIG.SEPARATE:
        samples = np.moveaxis(samples, 0, -1)
    if page.colormap is not None:
        # Some writers put an 8-bit colour in the high byte alone.
        brightest = 0xFFFF if (page.colormap & 0xFF).any() else 0xFF00
        return np.asarray(page.colormap.T[samples[..., 0]] / brightest, dtype=np.float64)
    white = 1 if samples.dtype.kind == "f" else 2 ** min(page.bitspersample, 16) - 1
    pixels = samples[..., : 3 if page.samplesperpixel >= 3 else 1].astype(np.float64) / white
    return 1 - pixels if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE else pixels


def read_tiff(path: Path) -> list[Pixels]:
    with tifffile.TiffFile(path) as file:
        pages = [page.aspage() for page in file.pages]
        return [read_tiff_page(page) for page in pages if not page.is_reduced and not page.is_mask]


READERS = {".png": read_png, ".bmp": read_bmp, ".tif": read_tiff, ".tiff": read_tiff}


def compare(cli: Path, path: Path, scratch: Path) -> str:
    """Returns "exact", or what is wrong."""
    converted = scratch / "converted.tif"
    command = [str(cli), "convert", str(path), str(converted), "--depth", "float"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        return result.stderr.strip()
    ours = read_tiff(converted)
    theirs = READERS[path.suffix.lower()](path)
    if [page.shape[:2] for page in ours] != [page.shape[:2] for page in theirs]:
        return "has other pages or sizes"
    difference = max(float(np.abs(a - b).max()) for a, b in zip(ours, theirs, strict=True))
    return "exact" if difference <= EXACT else f"differs by {difference * 255:.3g} levels of 255"


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare Espalier with other image decoders.")
    parser.add_argument("cli", type=Path, help="the espalier-cli program")
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    failed = False
    for folder in arguments.folders:
        counts: Counter[str] = Counter()
        for path in sorted(path for path in folder.iterdir() if path.suffix.lower() in READERS):
            with tempfile.TemporaryDirectory() as scratch:
                verdict = compare(arguments.cli, path, Path(scratch))
            if verdict != "exact":
                print(f"{path}: {verdict}")
            counts[verdict if verdict == "exact" else "wrong"] += 1
        summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        print(f"{folder}: {summary or 'no images'}")
        failed = failed or counts["wrong"] > 0 or not counts
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
