"""The classic search, against a plain loop of OpenCV calls.

The loop runs random programs of 10 primitives on every image, with outputs allocated beforehand. It
breeds nothing and fits no classifier. Its time is scaled to the search's program-image runs.
"""

import random
import time
from pathlib import Path
from statistics import median_low

from .calls import Calls, opencv_floats
from .common import Espalier, Table, measure, read_set, to_planes

RUNS = 5000
INSTRUCTIONS = 10


def time_run(images: list[Calls]) -> float:
    """The seconds for one program on one image, with the fastest way of each primitive."""
    fastest = {
        name: min(enumerate(ways), key=lambda way: measure(way[1]))[0] if len(ways) > 1 else 0
        for name, ways in images[0].items()
    }
    generator = random.Random(0)
    programs = [
        generator.choices(list(fastest.items()), k=INSTRUCTIONS)
        for _ in range(RUNS // len(images) + 1)
    ]
    began = time.perf_counter()
    for program in programs:
        for calls in images:
            for name, way in program:
                calls[name][way]()
    return (time.perf_counter() - began) / (len(programs) * len(images))


def run(espalier: Espalier, folder: Path, turns: int) -> Table:
    planes = [to_planes(pixels) for pixels, _ in read_set(folder)]
    images = [opencv_floats(image[0], image[-1]) for image in planes]
    options = ["--images", folder / "images", "--masks", folder / "masks", "--repeats", 3]
    ours, theirs = [], []
    for _ in range(turns):
        search = espalier.bench("classic", *options)["classic"]
        ours.append(search["seconds"])
        theirs.append(time_run(images) * search["image_runs"])
    title = f"The classic search, {search['image_runs']:,} program-image runs, on {espalier.name}"
    rows = [
        {
            "program": name,
            "s": median_low(times),
            "time / Espalier's": median_low(times) / median_low(ours),
        }
        for name, times in (("Espalier", ours), ("OpenCV loop", theirs))
    ]
    return Table("classic", title, rows, [f"The loop's time is scaled from about {RUNS:,} runs."])
