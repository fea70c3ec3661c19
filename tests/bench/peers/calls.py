"""The 34 primitives in each peer, with outputs allocated beforehand.

Where a peer has several usual ways, all are listed and the fastest counts. The inputs lie in
(0, 1], so the peers are spared Espalier's guards against zero and negative pixels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

Array = Any  # of NumPy or CuPy, or a cv2.UMat
Calls = dict[str, list[Callable[[], Any]]]

EDGE = cv2.BORDER_REPLICATE
HIGH_PASS = np.float32([[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]])
GAUSSIANS = {3: 0.8, 11: 2}
MORPHOLOGY = {
    "dilate": cv2.MORPH_DILATE,
    "erode": cv2.MORPH_ERODE,
    "open": cv2.MORPH_OPEN,
    "close": cv2.MORPH_CLOSE,
}
LEVELS = np.arange(256, dtype=np.float32) / 255


@dataclass
class Peer:
    name: str
    bind: Callable[[np.ndarray, np.ndarray], Calls]  # to two planes of floats
    wait: Callable[[], object] = lambda: None
    fetch: Callable[[Any], Any] = lambda result: result
    saturates: bool = False  # its images are 8-bit


def opencv_windows(a: Array, out: Array, size: int) -> Calls:
    window, sigma = (size, size), GAUSSIANS[size]
    box, square = np.full(size, 1 / size, np.float32), np.ones(window, np.uint8)
    calls: Calls = {
        f"average size={size}": [
            lambda: cv2.blur(a, window, out, borderType=EDGE),
            lambda: cv2.sepFilter2D(a, -1, box, box, out, borderType=EDGE),
        ],
        f"gaussian sigma={sigma} size={size}": [
            lambda: cv2.GaussianBlur(a, window, sigma, out, borderType=EDGE)
        ],
    }
    for name, code in MORPHOLOGY.items():
        calls[f"{name} size={size}"] = [
            lambda code=code: cv2.morphologyEx(a, code, square, out, borderType=EDGE)
        ]
    return calls


def opencv_shared(a: Array, b: Array, out: Array, white: int) -> Calls:
    """What is called alike for floats, whose `white` is 1, and for bytes."""
    above = cv2.THRESH_BINARY

    def deviation() -> float:
        found = cv2.meanStdDev(a)[1]
        return (found.get() if isinstance(found, cv2.UMat) else found).item() / white

    def reduced(code: int) -> np.ndarray:
        row = cv2.reduce(a, 0, code)
        return row.get() if isinstance(row, cv2.UMat) else row

    return {
        "threshold": [lambda: cv2.threshold(a, white / 2, white, above, out)[1]],
        "threshold-mean": [lambda: cv2.threshold(a, cv2.mean(a)[0], white, above, out)[1]],
        "high-pass": [lambda: cv2.filter2D(a, -1, HIGH_PASS, out, borderType=EDGE)],
        **opencv_windows(a, out, 3),
        **opencv_windows(a, out, 11),
        "add": [lambda: cv2.add(a, b, out)],
        "subtract": [lambda: cv2.subtract(a, b, out)],
        "multiply": [lambda: cv2.multiply(a, b, out, 1 / white)],
        "divide": [lambda: cv2.divide(a, b, out, white)],
        "abs": [lambda: cv2.absdiff(a, (0, 0, 0, 0), out)],
        "mean": [lambda: cv2.mean(a)[0] / white],
        "variance": [lambda: deviation() ** 2],
        "deviation": [deviation],
        "maximum": [
            lambda: cv2.minMaxLoc(a)[1] / white,
            lambda: cv2.norm(a, cv2.NORM_INF) / white,
        ],
        "minimum": [
            lambda: cv2.minMaxLoc(a)[0] / white,
            lambda: reduced(cv2.REDUCE_MIN).min() / white,
        ],
        "range": [lambda: np.ptp(cv2.minMaxLoc(a)[:2]) / white],
    }


def opencv_floats(a: Array, b: Array, place: Callable[[np.ndarray], Array] = np.asarray) -> Calls:
    out, x, y = (place(np.zeros_like(a)) for _ in range(3))
    levels = place(np.zeros(a.shape, np.uint8))
    a, b, table = place(a), place(b), place(LEVELS)

    def equalise() -> Array:
        return cv2.LUT(cv2.equalizeHist(cv2.convertScaleAbs(a, levels, 255), levels), table, out)

    def sobel() -> Array:
        across = cv2.Sobel(a, -1, 1, 0, x, borderType=EDGE)
        return cv2.magnitude(across, cv2.Sobel(a, -1, 0, 1, y, borderType=EDGE), out)

    def moment(power: int) -> float:
        centred = cv2.subtract(a, cv2.mean(a), x)
        squares = cv2.multiply(centred, centred, y)
        variance = max(cv2.mean(squares)[0], 1e-12)
        products = cv2.multiply(squares, centred if power == 3 else squares, y)
        return cv2.mean(products)[0] / variance ** (power / 2)

    return opencv_shared(a, b, out, 1) | {
        "negative": [
            lambda: cv2.subtract((1, 1, 1, 1), a, out),
            lambda: cv2.addWeighted(a, -1, a, 0, 1, out),
        ],
        "equalise": [equalise],
        "sobel": [sobel],
        "log": [lambda: cv2.log(cv2.add(a, (1, 1, 1, 1), out), out)],
        "exp": [lambda: cv2.exp(a, out)],
        "sqrt": [lambda: cv2.sqrt(a, out)],
        "skewness": [lambda: moment(3)],
        "kurtosis": [lambda: moment(4)],
    }


def opencv_bytes(first: np.ndarray, second: np.ndarray) -> Calls:
    a, b = (cv2.convertScaleAbs(plane, alpha=255) for plane in (first, second))
    out, x, y = np.zeros_like(a), np.zeros_like(first), np.zeros_like(first)

    def sobel() -> Array:
        cv2.Sobel(a, cv2.CV_32F, 1, 0, x, borderType=EDGE)
        cv2.Sobel(a, cv2.CV_32F, 0, 1, y, borderType=EDGE)
        return cv2.convertScaleAbs(cv2.magnitude(x, y, x), out)

    def moment(power: int) -> float:
        shares = cv2.calcHist([a], [0], None, [256], [0, 256]).ravel().astype(float) / a.size
        centred = LEVELS - shares @ LEVELS
        return shares @ centred**power / (shares @ centred**2) ** (power / 2)

    def look_up(values: np.ndarray) -> list[Callable[[], Any]]:
        table = cv2.convertScaleAbs(values, alpha=255)
        return [lambda: cv2.LUT(a, table, out)]

    return opencv_shared(a, b, out, 255) | {
        "negative": [lambda: cv2.bitwise_not(a, out)],
        "equalise": [lambda: cv2.equalizeHist(a, out)],
        "sobel": [sobel],
        "log": look_up(np.log1p(LEVELS)),
        "exp": look_up(np.exp(LEVELS)),
        "sqrt": look_up(np.sqrt(LEVELS)),
        "skewness": [lambda: moment(3)],
        "kurtosis": [lambda: moment(4)],
    }


def cupy_windows(ndimage: Any, a: Array, out: Array, size: int) -> Calls:
    def filtered(function: Callable[..., Array], **options: float) -> list[Callable[[], Any]]:
        def call() -> Array:
            function(a, output=out, mode="nearest", **options)
            return out

        return [call]

    sigma = GAUSSIANS[size]
    return {
        f"average size={size}": filtered(ndimage.uniform_filter, size=size),
        f"gaussian sigma={sigma} size={size}": filtered(
            ndimage.gaussian_filter, sigma=sigma, truncate=size // 2 / sigma
        ),
        f"dilate size={size}": filtered(ndimage.maximum_filter, size=size),
        f"erode size={size}": filtered(ndimage.minimum_filter, size=size),
        f"open size={size}": filtered(ndimage.grey_opening, size=size),
        f"close size={size}": filtered(ndimage.grey_closing, size=size),
    }


def cupy_floats(cp: Any, ndimage: Any, first: np.ndarray, second: np.ndarray) -> Calls:
    """Numbers stay on the device, as Espalier's do."""
    a, b, high_pass = cp.asarray(first), cp.asarray(second), cp.asarray(HIGH_PASS)
    across = np.float32([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
    masks = cp.asarray(across), cp.asarray(across.T.copy())
    out, x, y = (cp.zeros_like(a) for _ in range(3))

    def correlate(mask: Array, output: Array) -> Array:
        ndimage.correlate(a, mask, output=output, mode="nearest")
        return output

    def equalise() -> Array:
        levels = cp.rint(cp.multiply(a, 255, out=x), out=x).astype(cp.int32)
        counts = cp.cumsum(cp.bincount(levels.ravel(), minlength=256)).astype(cp.float32)
        darkest = counts[cp.argmax(counts > 0)]
        return cp.take((counts - darkest) / (a.size - darkest), levels, out=out)

    def variance() -> Array:
        return cp.square(cp.subtract(a, a.mean(), out=x), out=y).mean()

    def moment(power: int) -> Array:
        spread = variance()
        return cp.multiply(y, x if power == 3 else y, out=y).mean() / spread ** (power / 2)

    return {
        "negative": [lambda: cp.subtract(1, a, out=out)],
        "equalise": [equalise],
        "threshold": [lambda: cp.greater(a, 0.5, out=out)],
        "threshold-mean": [lambda: cp.greater(a, a.mean(), out=out)],
        "sobel": [lambda: cp.hypot(correlate(masks[0], x), correlate(masks[1], y), out=out)],
        "high-pass": [lambda: correlate(high_pass, out)],
        **cupy_windows(ndimage, a, out, 3),
        **cupy_windows(ndimage, a, out, 11),
        "add": [lambda: cp.add(a, b, out=out)],
        "subtract": [lambda: cp.subtract(a, b, out=out)],
        "multiply": [lambda: cp.multiply(a, b, out=out)],
        "divide": [lambda: cp.divide(a, b, out=out)],
        "log": [lambda: cp.log1p(a, out=out)],
        "exp": [lambda: cp.exp(a, out=out)],
        "sqrt": [lambda: cp.sqrt(a, out=out)],
        "abs": [lambda: cp.abs(a, out=out)],
        "mean": [a.mean],
        "variance": [a.var, variance],
        "deviation": [a.std, lambda: cp.sqrt(variance())],
        "skewness": [lambda: moment(3)],
        "kurtosis": [lambda: moment(4)],
        "maximum": [a.max],
        "minimum": [a.min],
        "range": [lambda: a.max() - a.min()],
    }


OPENCV = Peer("OpenCV", opencv_floats)
OPENCV_BYTES = Peer("OpenCV 8-bit", opencv_bytes, saturates=True)
OPENCV_OPENCL = Peer(
    "OpenCV OpenCL",
    lambda a, b: opencv_floats(a, b, cv2.UMat),
    cv2.ocl.finish,
    lambda result: result.get() if isinstance(result, cv2.UMat) else result,
)


def load_cupy() -> Peer:
    import cupy
    from cupyx.scipy import ndimage

    return Peer(
        "CuPy",
        lambda a, b: cupy_floats(cupy, ndimage, a, b),
        cupy.cuda.Stream.null.synchronize,
        cupy.asnumpy,
    )
