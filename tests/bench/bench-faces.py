#!/usr/bin/env python3
"""Times the training of 50 eigenfaces in Espalier and in OpenCV, on the same faces in memory.

FOLDER has a folder for each person, with faces of one size. Images 1 to 5 of each are trained on,
and both models are then tested on the rest.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

COMPONENTS = 50
TRAINED = 5


def natural_key(path: Path) -> list[tuple[int, str]]:
    parts = re.split(r"(\d+)", path.name.lower())
    return [(int(part), "") if part.isdigit() else (0, part) for part in parts]


def list_people(folder: Path) -> list[list[Path]]:
    folders = sorted((path for path in folder.iterdir() if path.is_dir()), key=natural_key)
    return [
        sorted((path for path in own.iterdir() if cv2.haveImageReader(str(path))), key=natural_key)
        for own in folders
    ]


def read(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def ask(cli: Path, *arguments: str) -> Any:
    command = [str(cli.resolve()), *arguments, "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(result.stderr)
    return json.loads(result.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", type=Path, help="the path of espalier-cli")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeats", type=int, default=5, help="turns to take the median of")
    arguments = parser.parse_args()
    device = f"--device={arguments.device}"
    people = list_people(arguments.folder)
    training = [(label, path) for label, own in enumerate(people) for path in own[:TRAINED]]
    testing = [(label, path) for label, own in enumerate(people) for path in own[TRAINED:]]
    if not testing:
        raise SystemExit(f"{arguments.folder} needs a folder of over {TRAINED} faces a person")
    faces = [read(path) for _, path in training]
    labels = np.array([label for label, _ in training])

    ours, theirs = [], []
    peer = cv2.face.EigenFaceRecognizer_create(COMPONENTS)
    with tempfile.TemporaryDirectory() as name:
        for label, path in training:
            Path(name, str(label)).mkdir(exist_ok=True)
            shutil.copyfile(path, Path(name, str(label), path.name))
        for _ in range(arguments.repeats):  # by turns, so that both meet the same load
            rows = ask(arguments.cli, "bench", "faces", "--faces", name, device)
            ours += [row["seconds"] for row in rows if row["name"] == "eigenfaces"]
            began = time.perf_counter()
            peer.train(faces, labels)
            theirs.append(time.perf_counter() - began)

    method = ["--method=eigenfaces", f"--components={COMPONENTS}", f"--train={TRAINED}"]
    trial = ask(arguments.cli, "face", "evaluate", str(arguments.folder), *method, device)
    right = sum(peer.predict(read(path))[0] == label for label, path in testing)
    own, other = statistics.median(ours), statistics.median(theirs)
    print(f"{len(faces)} faces, {COMPONENTS} components, {trial['device']}")
    print(f"Espalier  {own * 1000:8.1f} ms  {trial['correct']} of {trial['tested']} right")
    print(f"OpenCV    {other * 1000:8.1f} ms  {right} of {len(testing)} right  ({cv2.__version__})")
    print(f"OpenCV takes {other / own:.1f} times as long")


if __name__ == "__main__":
    main()
