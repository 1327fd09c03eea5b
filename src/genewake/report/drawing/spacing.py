"""Move boxes a little, so that none covers another, or a link that is not its own."""

import functools

import numpy as np

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_PASSES = 3
_NUDGES, _NUDGE_STEP = 64, 4.5


def separated(
    places: np.ndarray, sizes: np.ndarray, *, step: float, half_width: float
) -> np.ndarray:
    """Move each box in turn to the nearest spot within `half_width` that no earlier one covers."""
    places = places.copy()
    for box in range(1, len(places)):
        for ring in _spiral():
            spots = places[box] + step * ring
            free = _free(spots, sizes[box], places[:box], sizes[:box], half_width)
            if free.any():
                places[box] = spots[free.argmax()]
                break
    return places


def off_links(
    places: np.ndarray, sizes: np.ndarray, links: np.ndarray, *, margin: float, half_width: float
) -> np.ndarray:
    """Nudge boxes until few links pass under a third one, which would seem to be their end.

    `links` holds pairs of boxes, and `sizes` include a `margin` that a link may enter.
    """
    places, halves, boxes = places.copy(), (sizes - 0.6 * margin) / 2, np.arange(len(places))
    nudges = _NUDGE_STEP * np.vstack(_spiral()[:2])[:_NUDGES]
    ends_at = (links[:, :, None] == boxes).any(axis=1)
    for _ in range(_PASSES):
        under = _crosses(places[links[:, :1]], places[links[:, 1:]], places, halves) & ~ends_at
        for box in np.union1d(boxes[under.any(axis=0)], links[under.any(axis=1)])[::-1]:
            spots, others, own = places[box] + nudges, boxes != box, ends_at[:, box]
            starts, ends = places[links[~own].T]
            faults = _crosses(starts, ends, spots[:, None], halves[box]).sum(axis=1)
            for partner in links[own].sum(axis=1) - box:
                third = others & (boxes != partner)
                passed = _crosses(spots[:, None], places[partner], places[third], halves[third])
                faults += passed.sum(axis=1)
            free = _free(spots, sizes[box], places[others], sizes[others], half_width)
            places[box] = spots[np.where(free, faults, np.inf).argmin()]
    return places


def directions(count: int) -> np.ndarray:
    """Return directions that are spread evenly, however many are taken."""
    angles = _GOLDEN_ANGLE * np.arange(count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _free(
    spots: np.ndarray, size: np.ndarray, places: np.ndarray, sizes: np.ndarray, half_width: float
) -> np.ndarray:
    reach = (sizes + size) / 2
    across, down = (np.abs(spots[:, [axis]] - places[:, axis]) < reach[:, axis] for axis in (0, 1))
    inside = np.abs(spots[:, 0]) + size[0] / 2 <= half_width + 1e-6
    return inside & ~(across & down).any(axis=1)


def _crosses(
    starts: np.ndarray, ends: np.ndarray, centers: np.ndarray, halves: np.ndarray
) -> np.ndarray:
    """Tell whether segments meet boxes: they do unless an axis or their normal parts them."""
    along, apart = (ends - starts) / 2, centers - (starts + ends) / 2
    run, rise, x, y = along[..., 0], along[..., 1], apart[..., 0], apart[..., 1]
    wide, high = halves[..., 0], halves[..., 1]
    beside = (np.abs(x) < wide + np.abs(run)) & (np.abs(y) < high + np.abs(rise))
    return beside & (np.abs(x * rise - y * run) < wide * np.abs(rise) + high * np.abs(run))


@functools.cache
def _spiral() -> list[np.ndarray]:
    """Return evenly spread offsets, nearest first, in ever larger batches."""
    offsets = np.sqrt(np.arange(2**15))[:, None] * directions(2**15)
    return np.split(offsets, [1, 2**7, 2**9, 2**11, 2**13])
