"""The operators that the staged search uses, as OpenCV calls on planes of floats.

Each takes its inputs and parameters under the names of docs/operators.md. One with several outputs
is given the `ports` that are read, and returns a dictionary.
"""

import math
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

import cv2
import numpy as np

from .calls import EDGE, HIGH_PASS, MORPHOLOGY

Plane = np.ndarray
Planes = list[Plane]
Points = tuple[tuple[float, ...], ...]

NEGLIGIBLE = 1e-6
BINS = 1024
CURVE_STEPS = 32000  # cv2.remap addresses 16 bits


def scalar(value: float) -> tuple[float, ...]:
    return (value,) * 4


def scale(image: Plane, factor: float, offset: float = 0) -> Plane:
    return cv2.addWeighted(image, factor, image, 0, offset)


def absolute(image: Plane) -> Plane:
    return cv2.absdiff(image, scalar(0))


def above(image: Plane, level: float) -> Plane:
    return cv2.threshold(image, level, 1, cv2.THRESH_BINARY)[1]


def quotient(a: Plane, b: Plane, magnitude: Plane) -> Plane:
    result = cv2.divide(a, b)
    result[magnitude < NEGLIGIBLE] = 0
    return result


def normalised_difference(a: Plane, b: Plane) -> Plane:
    total = cv2.add(absolute(a), absolute(b))
    return quotient(cv2.subtract(a, b), total, total)


def arithmetic(function: Callable[[Plane, Plane], Plane]) -> Callable[..., Plane]:
    def apply(a: Plane, value: float, b: Plane | None = None) -> Plane:
        return function(a, np.full_like(a, value) if b is None else b)

    return apply


def blend(a: Plane, b: Plane, amount: float, mode: str) -> Plane:
    if mode != "normal":
        raise NotImplementedError(f"blend mode={mode}")
    return cv2.addWeighted(a, 1 - amount, b, amount, 0)


def log(image: Plane, offset: float) -> Plane:
    shifted = cv2.add(absolute(image), scalar(offset))
    return cv2.log(shifted if offset >= NEGLIGIBLE else cv2.max(shifted, scalar(NEGLIGIBLE)))


def gaussian(image: Plane, sigma: float, size: int = 0) -> Plane:
    size = size or 2 * math.ceil(np.float32(3) * np.float32(sigma)) + 1
    return cv2.GaussianBlur(image, (size, size), sigma, borderType=EDGE)


@cache
def window(size: int, shape: str) -> np.ndarray:
    y, x = np.ogrid[:size, :size]
    return np.uint8((np.hypot(x - size // 2, y - size // 2) <= size // 2) | (shape == "square"))


def morphology(code: int, image: Plane, size: int, shape: str) -> Plane:
    return cv2.morphologyEx(image, code, window(size, shape), borderType=EDGE)


def gradient(image: Plane, port: str) -> Plane:
    return cv2.Sobel(image, -1, int(port == "x"), int(port == "y"), borderType=EDGE)


def sobel(image: Plane, norm: str, ports: set[str]) -> dict[str, Plane]:
    parts = {port: gradient(image, port) for port in "xy" if ports & {port, "magnitude"}}
    if "magnitude" in ports:
        x, y = parts["x"], parts["y"]
        euclidean = norm == "euclidean"
        parts["magnitude"] = cv2.magnitude(x, y) if euclidean else cv2.add(absolute(x), absolute(y))
    return parts


def hessian(image: Plane, sigma: float, ports: set[str]) -> dict[str, Plane]:
    blurred = gaussian(image, sigma)
    mean, half_difference, mixed = (
        cv2.filter2D(blurred, -1, np.float32(mask) * sigma**2, borderType=EDGE)
        for mask in (
            [[0, 0.5, 0], [0.5, -2, 0.5], [0, 0.5, 0]],
            [[0, -0.5, 0], [0.5, 0, 0.5], [0, -0.5, 0]],
            [[0.25, 0, -0.25], [0, 0, 0], [-0.25, 0, 0.25]],
        )
    )
    root = cv2.magnitude(half_difference, mixed)
    return {port: (cv2.add if port == "larger" else cv2.subtract)(mean, root) for port in ports}


def local_deviation(image: Plane, sigma: float) -> Plane:
    mean, square = gaussian(image, sigma), gaussian(cv2.multiply(image, image), sigma)
    return cv2.sqrt(cv2.max(cv2.subtract(square, cv2.multiply(mean, mean)), scalar(0)))


def coherence(image: Plane, sigma: float) -> Plane:
    x, y = gradient(image, "x"), gradient(image, "y")
    xx, yy = (gaussian(cv2.multiply(part, part), sigma) for part in (x, y))
    twice_xy, trace = gaussian(cv2.multiply(x, y, scale=2), sigma), cv2.add(xx, yy)
    return quotient(cv2.magnitude(cv2.subtract(xx, yy), twice_xy), trace, trace)


@cache
def line_offsets(reach: int, degrees: int) -> list[tuple[int, int]]:
    points, angle = min(reach, 5), math.radians(degrees)
    steps = [reach * point / points * (1 + 1e-9) for point in range(-points, points + 1)]
    return [(round(step * math.cos(angle)), round(step * math.sin(angle))) for step in steps]


def lines(image: Plane, reach: int, level: str, ports: set[str]) -> dict[str, Plane]:
    """OpenCV's filters skip a mask's zeros, but filter2D turns to the far slower DFT if it is
    large. So sums are made of shifted views."""
    height, width = image.shape
    padded = cv2.copyMakeBorder(image, *[reach] * 4, EDGE) if level == "mean" else image
    results: dict[str, Plane] = {}
    for degrees in range(0, 180, 15):
        offsets = [(reach + x, reach + y) for x, y in line_offsets(reach, degrees)]
        if level == "mean":
            views = [padded[y : y + height, x : x + width] for x, y in offsets]
            line = cv2.add(views[0], views[1])
            for view in views[2:]:
                cv2.add(line, view, line)
        else:
            mask = np.zeros((2 * reach + 1,) * 2, np.uint8)
            mask[[y for _, y in offsets], [x for x, _ in offsets]] = 1
            line = (cv2.erode if level == "minimum" else cv2.dilate)(image, mask, borderType=EDGE)
        for port in ports:
            best = results.get(port)
            results[port] = (cv2.max if port == "brightest" else cv2.min)(
                line, line if best is None else best, best
            )
    if level != "mean":
        return results
    return {port: scale(plane, 1 / len(offsets)) for port, plane in results.items()}


def standardise(image: Plane) -> Plane:
    mean, deviation = (value.item() for value in cv2.meanStdDev(image))
    factor = 1 / deviation if deviation >= NEGLIGIBLE else 0
    return scale(image, factor, -mean * factor)


def histogram(image: Plane) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's bin, and each bin's count and level."""
    low, high = cv2.minMaxLoc(image)[:2]
    factor = 255 * 2.0 ** math.floor(math.log2((BINS - 1) / 255 / max(high - low, 1e-30)))
    bins = cv2.addWeighted(image, factor, image, 0, -low * factor, dtype=cv2.CV_16U)
    counts = cv2.calcHist([bins], [0], None, [BINS], [0, BINS]).ravel().astype(float)
    return bins, counts, low + np.arange(BINS) / factor


def equalise(image: Plane) -> Plane:
    bins, counts, _ = histogram(image)
    if counts[0] == image.size:
        return image
    return np.float32((counts.cumsum() - counts[0]) / (image.size - counts[0])).take(bins)


def otsu(image: Plane, ports: set[str]) -> dict[str, Any]:
    _, counts, levels = histogram(image)
    counts, levels = counts[counts > 0], levels[counts > 0]
    level = levels[0]
    if len(levels) > 1:
        below, sums = counts.cumsum()[:-1], (counts * (levels - counts @ levels / image.size))
        cut = np.argmax(sums.cumsum()[:-1] ** 2 / (below * (image.size - below)))
        level = (levels[cut] + levels[cut + 1]) / 2
    return {"mask": above(image, level), "level": level}


@cache
def tabulate(points: Points) -> Planes:
    x, *columns = zip(*points)
    steps = np.linspace(x[0], x[-1], CURVE_STEPS + 1)
    return [np.float32(np.interp(steps, x, column))[np.newaxis] for column in columns]


@cache
def zeros(shape: tuple[int, ...]) -> Plane:
    return np.zeros(shape, np.float32)


def curve(image: Planes, points: Points) -> Planes:
    """A fine table, read by cv2.remap: several times as fast as numpy.interp."""
    (plane,), low, high = image, points[0][0], points[-1][0]
    factor = CURVE_STEPS / (high - low) if high > low else 0
    places = cv2.threshold(scale(plane, factor, -low * factor), CURVE_STEPS, 0, cv2.THRESH_TRUNC)[1]
    return [
        cv2.remap(table, places, zeros(plane.shape), cv2.INTER_NEAREST, borderMode=EDGE)
        for table in tabulate(points)
    ]


def vote(scores: Planes, feature: Planes, points: Points) -> Planes:
    levels = curve(feature, points)
    return [cv2.add(scores[c % len(scores)], level, level) for c, level in enumerate(levels)]


def consensus(scores: Planes, sigma: float) -> Planes:
    best = reduce(cv2.max, scores)
    shift = cv2.max(best, scalar(0))
    odds = [cv2.exp(cv2.subtract(score, shift)) for score in scores]
    total = reduce(cv2.add, odds, cv2.exp(scale(shift, -1)))
    supports = [log(gaussian(cv2.divide(own, total), sigma), NEGLIGIBLE) for own in odds]
    base = cv2.subtract(best, reduce(cv2.max, supports))
    return [cv2.add(base, support) for support in supports]


def classify(scores: Planes, threshold: float) -> Planes:
    labels = (scores[0] > threshold).view(np.uint8)
    for label, score in enumerate(scores[1:], 2):
        labels[score > reduce(cv2.max, scores[: label - 1], scalar(threshold))] = label
    return [labels]


def luma(image: Planes) -> Planes:
    if len(image) == 1:
        return image
    return [cv2.scaleAdd(image[2], 0.114, cv2.addWeighted(image[0], 0.299, image[1], 0.587, 0))]


def pick_channel(image: Planes, channel: str) -> Planes:
    return [image[min(("red", "green", "blue").index(channel), len(image) - 1)]]


ON_ALL_CHANNELS: dict[str, Callable[..., Planes]] = {
    "channel": pick_channel,
    "classify": classify,
    "consensus": consensus,
    "curve": curve,
    "luma": luma,
    "output": lambda result, name: result,
    "vote": vote,
}

ON_EACH_CHANNEL: dict[str, Callable[..., Any]] = {
    "abs": absolute,
    "add": arithmetic(cv2.add),
    "average": lambda image, size: cv2.blur(image, (size, size), borderType=EDGE),
    "band-pass": lambda image, sigma, ratio: cv2.subtract(
        gaussian(image, sigma), gaussian(image, sigma * ratio)
    ),
    "black-hat": partial(morphology, cv2.MORPH_BLACKHAT),
    "blend": blend,
    "coherence": coherence,
    "divide": arithmetic(lambda a, b: quotient(a, b, absolute(b))),
    "equalise": equalise,
    "gaussian": gaussian,
    "hessian": hessian,
    "high-pass": lambda image: cv2.filter2D(image, -1, HIGH_PASS, borderType=EDGE),
    "lines": lines,
    "local-contrast": lambda image, sigma: cv2.subtract(image, gaussian(image, sigma)),
    "local-deviation": local_deviation,
    "log": log,
    "max": arithmetic(cv2.max),
    "median": lambda image, size: cv2.medianBlur(image, size),
    "min": arithmetic(cv2.min),
    "multiply": arithmetic(cv2.multiply),
    "negative": lambda image: scale(image, -1, 1),
    "normalised-difference": arithmetic(normalised_difference),
    "otsu": otsu,
    "sobel": sobel,
    "sqrt": lambda image: cv2.sqrt(absolute(image)),
    "standardise": standardise,
    "subtract": arithmetic(cv2.subtract),
    "threshold": above,
    "top-hat": partial(morphology, cv2.MORPH_TOPHAT),
    **{name: partial(morphology, code) for name, code in MORPHOLOGY.items()},
}
