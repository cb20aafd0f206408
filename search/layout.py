"""Where the nodes of a graph go: stress majorisation for each component, then labels moved apart."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_APART = -1
_CLUSTER_GAP = 0.9  # In links: added between nodes of different clusters, so that clusters stand apart.
_MARGIN = 26.0
_LABEL_GAP = 7.0
_LABELLED_LINK = np.array([104.0, 58.0])  # Pixels; wider than high, as labels are.
_BARE_LINK = np.array([16.0, 16.0])
_TALLEST = 560.0


def place(links: Sequence[tuple[int, int]], clusters: Sequence[int], boxes: Floats, width: float) -> Floats:
    """The centre of each node, within `width`. No two boxes overlap; nodes with an empty box may."""
    hops = hop_counts(len(clusters), links)
    cluster_of = np.array(clusters)
    centres = np.zeros((len(clusters), 2))
    x = top = row_height = 0.0
    rows: list[list[Integers]] = [[]]
    for members in _components(hops):
        lengths = hops[np.ix_(members, members)].astype(np.float32)
        lengths += _CLUSTER_GAP * (cluster_of[members, None] != cluster_of[members])
        sizes = boxes[members]
        points = _separated(_scaled(_least_stress(lengths), sizes, width), sizes, width)
        points -= (points - sizes / 2).min(axis=0)
        across, down = (points + sizes / 2).max(axis=0)
        if x and x + across > width - 2 * _MARGIN:
            x, top, row_height = 0.0, top + row_height + _MARGIN, 0.0
            rows.append([])
        centres[members] = points + np.array([x, top + _MARGIN])
        rows[-1].append(members)
        x, row_height = x + across + _MARGIN, max(row_height, down)
    for row in (np.concatenate(row) for row in rows if row):
        centres[row, 0] += (width - (centres[row, 0] + boxes[row, 0] / 2).max()) / 2
    return centres


def hop_counts(count: int, links: Sequence[tuple[int, int]]) -> NDArray[np.int16]:
    """Shortest path lengths, -1 where there is no path: a search from all nodes at once, on bit sets."""
    pairs = np.array([*links, *((node, node) for node in range(count))], dtype=np.int64).reshape(-1, 2)
    pairs = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0)
    starts = np.searchsorted(pairs[:, 0], np.arange(count))
    reached = np.packbits(np.eye(count, dtype=bool), axis=1)
    hops = np.zeros((count, count), dtype=np.int16)
    while True:
        unreached = np.unpackbits(~reached, axis=1, count=count)
        wider = np.bitwise_or.reduceat(reached[pairs[:, 1]], starts)
        if np.array_equal(wider, reached):
            hops[unreached == 1] = _APART
            return hops
        hops += unreached
        reached = wider


def _components(hops: NDArray[np.int16]) -> Iterator[Integers]:
    """Largest first."""
    first_member = (hops != _APART).argmax(axis=1)
    names, sizes = np.unique(first_member, return_counts=True)
    for name in names[np.argsort(-sizes, kind="stable")]:
        yield np.flatnonzero(first_member == name)


def _least_stress(lengths: NDArray[np.float32]) -> Floats:
    """Points whose distances come close to `lengths`, with the long side across."""
    count = len(lengths)
    if count < 3:
        return np.array([[0.0, 0.0], [1.0, 0.0]])[:count]
    # Pivot MDS gives a start near the best layout; the noise parts nodes with the same neighbours.
    squares = lengths[:, :: max(1, count // 50)].astype(np.float64) ** 2
    squares -= squares.mean(axis=0)
    start = np.linalg.svd(squares - squares.mean(axis=1, keepdims=True), full_matrices=False)[0][:, :2]
    start *= lengths.max() / np.ptp(start, axis=0).max()
    points = (start + np.random.default_rng(0).normal(0, 0.1, start.shape)).astype(np.float32)

    inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    weights = inverse**2
    totals = weights.sum(axis=1, keepdims=True)
    for _ in range(int(np.clip(40_000 // count, 20, 150))):
        norms = (points**2).sum(axis=1)
        push = inverse / np.sqrt(np.maximum(norms[:, None] + norms - 2 * points @ points.T, 1e-3))
        points = (weights @ points + push.sum(axis=1, keepdims=True) * points - push @ points) / totals
    centred = (points - points.mean(axis=0)).astype(np.float64)
    return np.asarray(centred @ np.linalg.svd(centred, full_matrices=False)[2].T)


def _scaled(points: Floats, boxes: Floats, width: float) -> Floats:
    """In pixels: as large as the links and labels need, and no wider than the picture."""
    extent = np.maximum(np.ptp(points, axis=0), 1e-9)
    labelled_share = np.count_nonzero(boxes[:, 0]) / len(points)
    wanted = extent * (_BARE_LINK + (_LABELLED_LINK - _BARE_LINK) * labelled_share)
    area = 3.6 * boxes.prod(axis=1).sum() + 330 * len(points)
    if len(points) > 12:
        wanted *= max(1.0, np.sqrt(area / max(wanted.prod(), area / 9)))
    across = min(wanted[0], width - 2 * _MARGIN - boxes[:, 0].max())
    down = min(wanted[1], _TALLEST)
    if len(points) > 12:
        down = max(down, area / across)
    scaled = (points - points.min(axis=0)) / extent * np.array([across, down])
    return np.asarray(scaled + np.array([(width - across) / 2, 0.0]))


def _separated(points: Floats, boxes: Floats, width: float) -> Floats:
    """Each box, from the middle outwards, takes the nearest free place."""
    labelled = np.flatnonzero(boxes[:, 0])
    if len(labelled) < 2:
        return points
    # Tall enough to hold every box in one column, so that a free place always exists.
    reach = 2 * (boxes[:, 1].max() + _LABEL_GAP) * len(labelled)
    grid = np.meshgrid(np.arange(-160, 161, 8.0), np.arange(-(reach // 5), reach // 5) * 5.0)
    moves = np.stack(grid, axis=-1).reshape(-1, 2)
    moves = moves[np.argsort(np.hypot(moves[:, 0], 1.3 * moves[:, 1]), kind="stable")]
    order = labelled[np.argsort(np.hypot(*(points[labelled] - points.mean(axis=0)).T), kind="stable")]
    for done, node in enumerate(order):
        others = order[:done]
        clearance = (boxes[others] + boxes[node]) / 2 + _LABEL_GAP
        for start in range(0, len(moves), 400):
            places = points[node] + moves[start : start + 400]
            free = (np.abs(places[:, None] - points[others]) >= clearance).any(axis=2).all(axis=1)
            free &= np.abs(places[:, 0] - width / 2) <= (width - boxes[node, 0] - _MARGIN) / 2
            if free.any():
                points[node] = places[free.argmax()]
                break
    return points
