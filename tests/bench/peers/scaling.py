"""Whether ten times the pixels, or the images, cost at most 12 times the time."""

from collections.abc import Callable
from pathlib import Path
from statistics import median_low

import cv2
import numpy as np

from .common import Espalier, Size, Table, read_set, tile

LIMIT = 12
RUN_SIZE = (1280, 960)
RUN_IMAGES = 2
SEARCH_SIZE = (160, 120)  # so that the search draws no sample even of ten times as much
SEARCH_IMAGES = 8

Examples = list[tuple[np.ndarray, np.ndarray]]


def write_set(folder: Path, examples: Examples, size: Size, count: int) -> Path:
    """Each is cut from another place of its mirrored example, so that no two are alike."""
    for part, name in enumerate(("images", "masks")):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for i in range(count):
            pixels = tile(examples[i % len(examples)][part], (size[0] + i, size[1] + i))
            cv2.imwrite(str(folder / name / f"{i}.png"), pixels[i:, i:])
    return folder


def run(espalier: Espalier, pipeline: Path, source: Path, turns: int) -> Table:
    def time_run(folder: Path) -> float:
        """With reading, writing and loading kernels."""
        return espalier.ask("run", pipeline, folder / "images", "-o", folder / "out")["seconds"]

    def time_pipeline(folder: Path) -> float:
        """Loading kernels flatters the ratios of `run`; this leaves it out."""
        rows = espalier.bench(
            "pipeline", "--pipeline", pipeline, "--picture", folder / "images/0.png"
        )
        return rows["with the upload"]["seconds"]

    def time_search(preset: str) -> Callable[[Path], float]:
        return lambda folder: espalier.bench(
            preset, "--images", folder / "images", "--masks", folder / "masks"
        )[preset]["seconds"]

    examples = read_set(source)
    table = Table("scaling", f"Ten times the work, on {espalier.name}")
    for work, time, (width, height), count in (
        ("run", time_run, RUN_SIZE, RUN_IMAGES),
        ("pipeline in memory", time_pipeline, RUN_SIZE, 1),
        ("classic search", time_search("classic"), SEARCH_SIZE, SEARCH_IMAGES),
        ("staged search", time_search("staged"), SEARCH_SIZE, SEARCH_IMAGES),
    ):
        cases = {"base": ((width, height), count), "pixels": ((width * 5 // 2, height * 4), count)}
        if count > 1:
            cases["images"] = ((width, height), 10 * count)
        folders = {c: write_set(espalier.scratch / work / c, examples, *cases[c]) for c in cases}
        if time is time_run:
            time(folders["base"])  # builds the kernels
        samples = [{case: time(folder) for case, folder in folders.items()} for _ in range(turns)]
        seconds = {case: median_low(sample[case] for sample in samples) for case in cases}
        base = seconds.pop("base")
        row = {"work": work, "base": f"{count} of {width}×{height}", "s": base}
        for case, larger in seconds.items():
            row[f"10 × the {case} / base"] = larger / base
            if larger > LIMIT * base:
                table.failures.append(
                    f"{work}: 10 times the {case} take {larger / base:.1f} times as long"
                )
        table.rows.append(row)
    return table
