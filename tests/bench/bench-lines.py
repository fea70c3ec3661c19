#!/usr/bin/env python3
"""Times line segments in Espalier and in OpenCV's FastLineDetector, on the same grey picture.

PHOTO is brought to 2288x1712 twice: enlarged, which gives long edges, and repeated in mirrored
tiles, which gives many. Both programs start from pixels in memory, and take turns.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

WIDTH = 2288
HEIGHT = 1712
TURNS = 3
ROUNDS = 5


def time_espalier(cli: str, device: str, picture: Path) -> tuple[float, int]:
    command = [cli, "bench", "lines", "--picture", str(picture), "--device", device, "--json"]
    with_upload = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)[0]
    return with_upload["seconds"], with_upload["segments"]


def time_opencv(pixels: np.ndarray) -> tuple[float, int]:
    detector = cv2.ximgproc.createFastLineDetector()
    count = len(detector.detect(pixels))
    seconds = []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        detector.detect(pixels)
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds), count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="the path of espalier-cli")
    parser.add_argument("photo", metavar="PHOTO")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    photo = cv2.imread(arguments.photo, cv2.IMREAD_GRAYSCALE)
    if photo is None:
        parser.error(f"cannot read {arguments.photo}")
    pictures = {
        "enlarged": cv2.resize(photo, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC),
        "tiled": np.pad(photo, ((0, HEIGHT), (0, WIDTH)), "symmetric")[:HEIGHT, :WIDTH].copy(),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, pixels in pictures.items():
            path = Path(folder) / f"{name}.png"
            cv2.imwrite(str(path), pixels)
            turns = [
                (time_espalier(arguments.cli, arguments.device, path), time_opencv(pixels))
                for _ in range(TURNS)
            ]
            for program, results in zip(("Espalier", "FastLineDetector"), zip(*turns)):
                seconds, count = statistics.median_low(results)
                print(f"{name:9} {program:17} {1000 * seconds:7.1f} ms {count:6} segments")


if __name__ == "__main__":
    main()
