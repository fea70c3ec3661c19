"""An evolved pipeline, against its operators called one by one in OpenCV, and a random forest."""

import ctypes
import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low
from typing import Any

import cv2
import numpy as np

from .common import Espalier, Table, measure, read_image, read_set, to_planes
from .operators import ON_ALL_CHANNELS, ON_EACH_CHANNEL, Planes

LEAST_AGREEMENT = 0.995  # rounding differs, and thresholds along the way magnify that
FOREST_SAMPLES = 200_000
FOREST_SIZE = (1280, 960)  # at most: the features take 300 bytes a pixel

Outlet = tuple[str, str]


@dataclass
class Call:
    node: str
    operator: str
    parameters: dict[str, Any]
    inputs: dict[str, Outlet]
    ports: list[str]


def translate(path: Path, operators: list[dict[str, Any]]) -> list[Call]:
    """The nodes that lead to the first output, each after its sources."""
    descriptors = {operator["id"]: operator for operator in operators}
    nodes = {node["id"]: node for node in json.loads(path.read_text())["nodes"]}
    ports = {
        name: [port["id"] for port in descriptors[node["operator"]]["outputs"]] or ["result"]
        for name, node in nodes.items()
    }
    calls: dict[str, Call] = {}

    def visit(name: str) -> None:
        node, operator = nodes[name], nodes[name]["operator"]
        if node.get("bypassed") or operator not in {"input", *ON_ALL_CHANNELS, *ON_EACH_CHANNEL}:
            sys.exit(f"{path}: the node {name} has no translation to OpenCV")
        inputs = {}
        for socket, wire in node.get("inputs", {}).items():
            source, _, port = wire.partition(".")
            inputs[socket] = (source, port or ports[source][0])
            if source not in calls:
                visit(source)
        values = {p["id"]: p.get("default") for p in descriptors[operator]["parameters"]}
        values |= node.get("parameters", {})
        if "points" in values:
            values["points"] = tuple(map(tuple, values["points"]))
        calls[name] = Call(name, operator, values, inputs, ports[name])

    visit(next(name for name, node in nodes.items() if node["operator"] == "output"))
    return list(calls.values())


def apply(call: Call, inputs: dict[str, Planes], ports: set[str]) -> dict[str, Planes]:
    if call.operator in ON_ALL_CHANNELS:
        return {call.ports[0]: ON_ALL_CHANNELS[call.operator](**call.parameters | inputs)}
    function, outputs = ON_EACH_CHANNEL[call.operator], defaultdict(list)
    for c in range(max(map(len, inputs.values()))):
        arguments = call.parameters | {key: got[c % len(got)] for key, got in inputs.items()}
        if len(call.ports) == 1:
            outputs[call.ports[0]].append(function(**arguments))
            continue
        for port, plane in function(**arguments, ports=ports).items():
            outputs[port].append(plane)
    return outputs


def run_in_opencv(calls: list[Call], image: Planes) -> Planes:
    """Computes only the outputs that are read, and drops each after its last reader."""
    last_reader = {outlet: call for call in calls for outlet in call.inputs.values()}
    signals: dict[Outlet, Planes] = {}
    for call in calls:
        inputs = {socket: signals[outlet] for socket, outlet in call.inputs.items()}
        ports = {port for port in call.ports if (call.node, port) in last_reader}
        outputs = {"image": image} if call.operator == "input" else apply(call, inputs, ports)
        signals = {key: kept for key, kept in signals.items() if last_reader[key] is not call}
        signals |= {(call.node, port): outputs[port] for port in ports}
    return outputs["result"]


def keep_freed_memory() -> None:
    """Makes glibc's heap a pool, so that OpenCV's outputs cost no more than preallocated ones."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, -1)
    libc.mallopt(mmap_max, 0)


def train_forest(folder: Path) -> Callable[[Planes], np.ndarray]:
    """The recipe of ilastik and Weka: 100 trees on intensity, edges and texture at five scales."""
    from skimage.feature import multiscale_basic_features
    from sklearn.ensemble import RandomForestClassifier

    def describe(image: Planes) -> np.ndarray:
        cube = multiscale_basic_features(
            np.dstack(image), sigma_min=1, sigma_max=16, channel_axis=2
        )
        return cube.reshape(image[0].size, -1)

    examples = read_set(folder)
    random = np.random.default_rng(0)
    features, labels = [], []
    for pixels, mask in examples:
        chosen = random.permutation(mask.size)[: FOREST_SAMPLES // len(examples)]
        features.append(describe(to_planes(pixels))[chosen])
        labels.append(mask.ravel()[chosen])
    forest = RandomForestClassifier(100, min_samples_leaf=2, n_jobs=-1, random_state=0)
    forest.fit(np.vstack(features), np.hstack(labels))
    return lambda image: forest.predict(describe(image)).reshape(image[0].shape)


def time_forest(folder: Path, pixels: np.ndarray) -> tuple[float, np.ndarray]:
    """Of a large image it takes a corner, and scales the time."""
    predict = train_forest(folder)
    corner = to_planes(pixels[: FOREST_SIZE[1], : FOREST_SIZE[0]])
    began = time.perf_counter()
    labels = predict(corner)
    return (time.perf_counter() - began) * pixels.shape[0] * pixels.shape[1] / labels.size, labels


def agreement(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The share of equal labels. A mask of one class may hold it as 1 or as 255."""
    ours = ours[: theirs.shape[0], : theirs.shape[1]]
    return float(np.mean(np.where(ours == 255, 1, ours) == np.where(theirs == 255, 1, theirs)))


def run(
    espalier: Espalier, pipeline: Path, pixels: np.ndarray, forest: Path | None, turns: int
) -> Iterator[Table]:
    picture = espalier.scratch / "picture.png"
    cv2.imwrite(str(picture), pixels)
    espalier.ask("run", pipeline, picture, "-o", espalier.scratch / "pipeline")
    ours = read_image(espalier.scratch / "pipeline" / picture.name)
    calls, image = translate(pipeline, espalier.ask("operators")), to_planes(pixels)
    keep_freed_memory()
    share = agreement(ours, run_in_opencv(calls, image)[0])

    times = defaultdict(list)
    for _ in range(turns):
        rows = espalier.bench("pipeline", "--pipeline", pipeline, "--picture", picture)
        for name, row in rows.items():
            times[f"Espalier, {name}"].append(row["seconds"])
        times["OpenCV"].append(measure(lambda: run_in_opencv(calls, image)))
    shares = {"OpenCV": share}
    height, width = ours.shape
    title = f"{pipeline.name}, {row['operators']} operators, at {width}×{height} on {espalier.name}"
    table = Table("pipeline", title)
    if forest is not None:
        seconds, labels = time_forest(forest, pixels)
        times["random forest"], shares["random forest"] = [seconds], agreement(ours, labels)
        if labels.shape != ours.shape:
            table.notes.append(f"The forest's time is scaled from {labels.size:,} pixels.")
    for program, samples in times.items():
        seconds = median_low(samples)
        table.rows.append(
            {
                "program": program,
                "ms": 1000 * seconds,
                "Mpx/s": ours.size / seconds / 1e6,
                "time / Espalier's": seconds / median_low(times["Espalier, with the upload"]),
                "other labels, %": 100 * (1 - shares[program]) if program in shares else None,
            }
        )
    if share < LEAST_AGREEMENT:
        table.failures.append(f"OpenCV agrees with Espalier on only {share:.2%} of the pixels")
    yield table
