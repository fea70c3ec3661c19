#!/usr/bin/env python3
"""Times lossless JPEG 2000 in Espalier and in OpenJPEG (through Pillow), from memory to memory.

The photos, which have one size, are laid side by side to fill a picture of 3024×2089.
"""

import argparse
import io
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from PIL import Image, features

WIDTH, HEIGHT = 3024, 2089


def make_mosaic(paths: list[Path]) -> Image.Image:
    photos = [Image.open(path).convert("RGB") for path in paths]
    mosaic = Image.new("RGB", (WIDTH, HEIGHT))
    for row, y in enumerate(range(0, HEIGHT, photos[0].height)):
        for column, x in enumerate(range(0, WIDTH, photos[0].width)):
            mosaic.paste(photos[(row + column) % len(photos)], (x, y))
    return mosaic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", type=Path, help="the path of espalier-cli")
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeats", type=int, default=3, help="turns to take the median of")
    arguments = parser.parse_args()
    os.environ["OPJ_NUM_THREADS"] = "ALL_CPUS"
    mosaic = make_mosaic(arguments.photos)
    ours, theirs = [], []
    with tempfile.NamedTemporaryFile(suffix=".ppm") as picture:
        mosaic.save(picture.name)
        command = [str(arguments.cli.resolve()), "bench", "jpeg2000", "--json"]
        command += [f"--picture={picture.name}", f"--device={arguments.device}"]
        for _ in range(arguments.repeats):  # by turns, so that both meet the same load
            row = json.loads(subprocess.check_output(command))[0]
            ours.append(row["seconds"])
            file = io.BytesIO()
            began = time.perf_counter()
            mosaic.save(file, "JPEG2000", mct=1)
            theirs.append(time.perf_counter() - began)
    own, other = statistics.median(ours), statistics.median(theirs)
    version = features.version_codec("jpg_2000")
    print(f"Espalier  {own * 1000:8.1f} ms  {row['bytes']} bytes  ({row['device']})")
    print(f"OpenJPEG  {other * 1000:8.1f} ms  {file.tell()} bytes  ({version})")
    print(f"Espalier takes {own / other:.2f} times as long")


if __name__ == "__main__":
    main()
