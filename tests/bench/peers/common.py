"""Calling Espalier, timing a peer in the way that `espalier-cli bench` times itself, and tables."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Size = tuple[int, int]
Cell = str | int | float | None


class Espalier:
    """The command line, on one device."""

    def __init__(self, command: list[str], device: str, scratch: Path) -> None:
        self.command = command
        self.device = device
        self.scratch = scratch
        devices = self.ask("devices")
        chosen = next(entry for entry in devices if entry["chosen"])
        self.name: str = chosen["name"]
        self.on_gpu: bool = chosen["type"] == "gpu"

    def ask(self, *arguments: object) -> Any:
        line = [*self.command, *map(str, arguments), "--device", self.device, "--json"]
        process = subprocess.run(line, capture_output=True, text=True, check=False)
        if process.returncode != 0:
            sys.exit(f"{' '.join(line)} failed:\n{process.stderr}")
        return json.loads(process.stdout)

    def bench(self, *arguments: object) -> dict[str, Any]:
        """The rows of `bench`, by name."""
        return {row["name"]: row for row in self.ask("bench", *arguments)}


def measure(work: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> float:
    """The median seconds of at least 9 calls, or 3 slow ones, after one that does not count."""
    samples: list[float] = []
    prepare()
    work()
    while not (
        len(samples) >= 500
        or (len(samples) >= 9 and sum(samples) >= 0.2)
        or (len(samples) >= 3 and sum(samples) >= 3)
    ):
        prepare()
        began = time.perf_counter()
        work()
        samples.append(time.perf_counter() - began)
    return statistics.median(samples)


def read_image(path: Path) -> np.ndarray:
    pixels = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        sys.exit(f"cannot read {path}")
    return pixels


def read_set(folder: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each image with its mask."""
    masks = {path.stem: path for path in folder.glob("masks/*")}
    paths = [path for path in sorted(folder.glob("images/*")) if path.stem in masks]
    if not paths:
        sys.exit(f"{folder} has no images/ and masks/ whose files pair by name")
    return [(read_image(path), read_image(masks[path.stem])) for path in paths]


def to_planes(pixels: np.ndarray) -> list[np.ndarray]:
    """As Espalier holds an image: grey, or red, green and blue, in floats from 0 to 1."""
    white = np.float32(np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1)
    planes = [pixels] if pixels.ndim == 2 else [pixels[..., c] for c in (2, 1, 0)]
    return [np.ascontiguousarray(plane.astype(np.float32) / white) for plane in planes]


def tile(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Cut to `size`, or continued in mirror images, which keeps the scale of what it shows."""
    width, height = size
    cut = pixels[:height, :width]
    margins = [(0, height - cut.shape[0]), (0, width - cut.shape[1]), (0, 0)]
    return np.pad(cut, margins[: cut.ndim], "symmetric")


@dataclass
class Table:
    section: str
    title: str
    rows: list[dict[str, Cell]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def to_markdown(self) -> str:
        columns = list(dict.fromkeys(column for row in self.rows for column in row))
        lines = [columns, *([format_cell(row.get(c)) for c in columns] for row in self.rows)]
        table = ["| " + " | ".join(line) + " |" for line in lines]
        table.insert(1, "|---" * len(columns) + "|")
        remarks = [*self.notes, *(f"FAILED: {failure}" for failure in self.failures)]
        return "\n\n".join([f"## {self.title}", "\n".join(table), *remarks]) + "\n"


def format_cell(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if cell >= 100 else f"{cell:#.3g}"
    return "" if cell is None else str(cell)
