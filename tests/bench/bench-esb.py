#!/usr/bin/env python3
"""Adds up the sizes of each folder's PNG files as they are, as ESB and, for masks, as JBIG.

JBIG is the smaller of JBIG-KIT's default and its single layer (`pbmtojbg -q`, from jbigkit-bin).
Each ESB file is converted back, and compared with the original by OpenCV.
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np


def measure_jbig(mask: np.ndarray) -> int:
    height, width = mask.shape
    pbm = f"P4\n{width} {height}\n".encode() + np.packbits(mask > 0, axis=1).tobytes()
    return min(
        len(subprocess.run(command, input=pbm, check=True, capture_output=True).stdout)
        for command in (["pbmtojbg"], ["pbmtojbg", "-q"])
    )


def measure(cli: str, path: Path, scratch: Path) -> Counter[str]:
    esb = scratch / "image.esb"
    back = scratch / "back.png"
    for source, target in ((path, esb), (esb, back)):
        subprocess.run([cli, "convert", source, target], check=True, capture_output=True)
    pixels = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if not np.array_equal(pixels, cv2.imread(str(back), cv2.IMREAD_UNCHANGED)):
        raise SystemExit(f"{path} came back changed")
    sizes = Counter(files=1, ESB=esb.stat().st_size, PNG=path.stat().st_size)
    if pixels.ndim == 2 and np.isin(pixels, (0, 255)).all():
        sizes["JBIG"] = measure_jbig(pixels)
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="the path of espalier-cli")
    parser.add_argument("paths", nargs="+", type=Path, help="PNG files, or folders of them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for path in arguments.paths:
            total: Counter[str] = Counter()
            for file in sorted(path.glob("*.png")) if path.is_dir() else [path]:
                total += measure(arguments.cli, file, Path(scratch))
            print(path, *(f"{name} {size:,}" for name, size in total.items()), sep="  ")


if __name__ == "__main__":
    main()
