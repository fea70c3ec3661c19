"""The 34 primitives, on noise that is on the device already."""

import csv
import json
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from .calls import OPENCV, OPENCV_BYTES, OPENCV_OPENCL, Calls, Peer, load_cupy, opencv_floats
from .common import Cell, Espalier, Size, Table, measure, read_image, to_planes

SIZES = [(160, 120), (320, 240), (640, 480), (1280, 960), (2560, 1920)]
CHECK_SIZE = (320, 240)
BINARY = ("add", "subtract", "multiply", "divide")


def draw_noise(espalier: Espalier, size: Size) -> tuple[Path, np.ndarray, np.ndarray]:
    """A file, and its first and last channel, which are the primitives' operands."""
    pixels = np.random.default_rng(0).integers(1, 256, (size[1], size[0], 3), np.uint8)
    path = espalier.scratch / "noise.ppm"
    cv2.imwrite(str(path), pixels)
    red, _, blue = to_planes(pixels)
    return path, red, blue


def compute_ours(espalier: Espalier, path: Path, names: list[str]) -> dict[str, Any]:
    """Each primitive's image or number, from one pipeline with an output for each."""
    nodes: list[dict[str, Any]] = [{"id": "input", "operator": "input"}]
    for port, channel in (("a", "red"), ("b", "blue")):
        wiring = {"parameters": {"channel": channel}, "inputs": {"image": "input"}}
        nodes.append({"id": port, "operator": "channel", **wiring})
    for i, name in enumerate(names):
        operator, *settings = name.split()
        values = {key: float(value) for key, value in (text.split("=") for text in settings)}
        inputs = {"a": "a", "b": "b"} if operator in BINARY else {"image": "a"}
        nodes.append({"id": f"p{i}", "operator": operator, "parameters": values, "inputs": inputs})
        wiring = {"parameters": {"name": f"p{i}"}, "inputs": {"result": f"p{i}"}}
        nodes.append({"id": f"output{i}", "operator": "output", **wiring})
    pipeline, folder = espalier.scratch / "primitives.espalier", espalier.scratch / "primitives"
    pipeline.write_text(json.dumps({"version": 1, "nodes": nodes}))
    espalier.ask("run", pipeline, path, "-o", folder, "--format", "tiff", "--depth", "float")
    numbers = next(csv.DictReader((folder / "numbers.csv").read_text().splitlines()))
    return {
        name: float(numbers[f"p{i}"])
        if f"p{i}" in numbers
        else read_image(next((folder / path.stem).glob(f"p{i}.*")))
        for i, name in enumerate(names)
    }


def find_disagreements(espalier: Espalier, peers: list[Peer]) -> Iterator[str]:
    path, a, b = draw_noise(espalier, CHECK_SIZE)
    ours = compute_ours(espalier, path, list(OPENCV.bind(a, b)))
    for peer in peers:
        for name, ways in peer.bind(a, b).items():
            for way in ways:
                expected, found = ours[name], np.asarray(peer.fetch(way()), float)
                tolerance = 0.6 / 255 if name == "equalise" else 1e-4
                if peer.saturates and found.ndim == 2:
                    expected, found, tolerance = np.clip(expected, 0, 1), found / 255, 2 / 255
                error = np.max(np.abs(found - expected) / np.maximum(np.abs(expected), 1))
                if not error <= tolerance:
                    yield f"{peer.name} differs from Espalier by {error:.2g} in {name}"


def complete(peer: Peer, way: Callable[[], Any]) -> None:
    way()
    peer.wait()


def find_opencl_calls(espalier: Espalier) -> set[str]:
    """OpenCV falls back on the host without a word. It must then fetch an input that the device has
    just written, so a call that takes less time than half of a download has run on the device."""
    _, a, b = draw_noise(espalier, SIZES[-1])
    placed: list[cv2.UMat] = []

    def place(pixels: np.ndarray) -> cv2.UMat:
        placed.append(cv2.UMat(pixels))
        return placed[-1]

    def rewrite() -> None:
        for plane in placed:
            cv2.max(plane, plane, plane)
        cv2.ocl.finish()

    calls = opencv_floats(a, b, place)
    download = measure(placed[0].get, rewrite)
    return {
        name
        for name, ways in calls.items()
        if min(measure(partial(complete, OPENCV_OPENCL, w), rewrite) for w in ways) < download / 2
    }


def choose_peers(espalier: Espalier, notes: list[str]) -> list[Peer]:
    if not espalier.on_gpu:
        notes.append(f"OpenCV {cv2.__version__} has {cv2.getNumThreads()} threads.")
        return [OPENCV, OPENCV_BYTES]
    peers = []
    try:
        peers.append(load_cupy())
    except ImportError as error:
        notes.append(f"CuPy is left out: {error}.")
    cv2.ocl.setUseOpenCL(True)
    if not cv2.ocl.useOpenCL() or cv2.ocl.Device_getDefault().name() != espalier.name:
        notes.append(f"OpenCV's OpenCL path is left out: it does not use {espalier.name}.")
        return peers
    proven = find_opencl_calls(espalier)
    notes.append(f"OpenCV {cv2.__version__} is shown to run {len(proven)} of them on the device.")

    def bind(a: np.ndarray, b: np.ndarray) -> Calls:
        return {name: ways for name, ways in OPENCV_OPENCL.bind(a, b).items() if name in proven}

    return [*peers, replace(OPENCV_OPENCL, bind=bind)]


def compare(espalier: Espalier, peers: list[Peer], size: Size, turns: int) -> Table:
    path, a, b = draw_noise(espalier, size)
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(turns):
        for name, row in espalier.bench("primitives", "--picture", path).items():
            times[name]["Espalier"].append(row["seconds"])
        for peer in peers:
            for name, ways in peer.bind(a, b).items():
                times[name][peer.name].append(
                    min(measure(partial(complete, peer, w)) for w in ways)
                )

    table = Table("primitives", f"Primitives at {size[0]}×{size[1]} on {espalier.name}")
    for name, programs in times.items():
        ours = statistics.median_low(programs.pop("Espalier"))
        row = {"primitive": name, "Espalier, ms": 1000 * ours}
        for program, seconds in programs.items():
            row[f"{program}, ms"] = 1000 * statistics.median_low(seconds)
            row[f"{program} / Espalier"] = statistics.median_low(seconds) / ours
        table.rows.append(row)
    mean: dict[str, Cell] = {"primitive": "geometric mean"}
    worst: dict[str, Cell] = {"primitive": "worst"}
    for column in (f"{peer.name} / Espalier" for peer in peers):
        if ratios := {row["primitive"]: row[column] for row in table.rows if column in row}:
            mean[column] = statistics.geometric_mean(ratios.values())
            worst[column] = min(ratios.values())
            table.notes.append(f"{column} is worst for {min(ratios, key=ratios.__getitem__)}.")
    table.rows += [mean, worst]
    return table


def run(espalier: Espalier, sizes: list[Size], turns: int) -> Iterator[Table]:
    notes: list[str] = []
    peers = choose_peers(espalier, notes)
    failures = list(find_disagreements(espalier, peers))
    for size in sizes:
        table = compare(espalier, peers, size, turns)
        table.notes += notes
        table.failures = failures
        yield table
