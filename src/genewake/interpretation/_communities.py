"""The compiled search for groups of genes, which a test repeats on each random list."""

import numpy as np

from genewake.core.running.compilation import compiled

# A move must gain this share of what a gene has, so that rounding cannot make it cycle.
_LEAST_GAIN = 1e-9

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]


@compiled
def communities(graph: Rows, mass: np.ndarray, resolution: float) -> np.ndarray:
    """Return each node's group by the Louvain method, in a graph without self-loops.

    It raises the sum, over the pairs within groups, of weight − resolution · mass · mass.
    `graph` holds the ``indptr``, ``indices`` and ``data`` of a symmetric matrix.
    """
    group_of = np.arange(len(mass))
    while True:
        joined, count = _renumbered(_move_nodes(graph, mass, resolution))
        if count == len(mass):
            return group_of
        group_of = joined[group_of]
        graph, mass = _merged(graph, joined, count), np.bincount(joined, mass)


@compiled
def _move_nodes(graph: Rows, mass: np.ndarray, resolution: float) -> np.ndarray:
    """Move each node to the neighboring group that gains most, until none gains."""
    starts, neighbors, weights = graph
    size = len(mass)
    group_of, group_mass = np.arange(size), mass.copy()
    pull, touched = np.zeros(size), np.empty(size, np.int64)
    unsettled = np.ones(size, np.bool_)
    while unsettled.any():
        for node in range(size):
            if not unsettled[node]:
                continue
            unsettled[node], count = False, 0
            for entry in range(starts[node], starts[node + 1]):
                group = group_of[neighbors[entry]]
                if pull[group] == 0:
                    touched[count] = group
                    count += 1
                pull[group] += weights[entry]
            own = best = group_of[node]
            group_mass[own] -= mass[node]
            cost = resolution * mass[node]
            most = pull[own] * (1 + _LEAST_GAIN) - cost * group_mass[own] * (1 - _LEAST_GAIN)
            for group in touched[:count]:
                gain = pull[group] - cost * group_mass[group]
                if gain > most:
                    best, most = group, gain
                pull[group] = 0
            group_mass[best] += mass[node]
            if best != own:
                group_of[node] = best
                for neighbor in neighbors[starts[node] : starts[node + 1]]:
                    unsettled[neighbor] |= group_of[neighbor] != best
    return group_of


@compiled
def _renumbered(group_of: np.ndarray) -> tuple[np.ndarray, int]:
    numbers, count = np.full(len(group_of), -1), 0
    for group in group_of:
        if numbers[group] < 0:
            numbers[group] = count
            count += 1
    return numbers[group_of], count


@compiled
def _merged(graph: Rows, group_of: np.ndarray, count: int) -> Rows:
    """Return the graph whose nodes are the groups."""
    starts, neighbors, weights = graph
    first, following = np.full(count, -1), np.empty(len(group_of), np.int64)
    for node, group in enumerate(group_of):
        following[node], first[group] = first[group], node
    new_starts = np.zeros(count + 1, starts.dtype)
    new_neighbors, new_weights = np.empty_like(neighbors), np.empty_like(weights)
    place, end = np.full(count, -1), 0
    for group in range(count):
        node = first[group]
        while node >= 0:
            for entry in range(starts[node], starts[node + 1]):
                other = group_of[neighbors[entry]]
                if other == group:
                    continue
                if place[other] < new_starts[group]:
                    place[other], new_neighbors[end], new_weights[end] = end, other, 0
                    end += 1
                new_weights[place[other]] += weights[entry]
            node = following[node]
        new_starts[group + 1] = end
    return new_starts, new_neighbors[:end], new_weights[:end]


@compiled
def induced(graph: Rows, genes: np.ndarray) -> Rows:
    """Return the graph among `genes`, numbered in their order."""
    starts, neighbors, weights = graph
    place, most = np.full(len(starts) - 1, -1, np.int32), 1
    for number, gene in enumerate(genes):
        place[gene] = number
        most += starts[gene + 1] - starts[gene]
    new_starts = np.zeros(len(genes) + 1, starts.dtype)
    new_neighbors, new_weights = np.empty(most, neighbors.dtype), np.empty(most, weights.dtype)
    end = 0
    for number, gene in enumerate(genes):
        for entry in range(starts[gene], starts[gene + 1]):
            # Always writing is quicker than a branch that cannot be predicted.
            new_neighbors[end], new_weights[end] = place[neighbors[entry]], weights[entry]
            end += new_neighbors[end] >= 0
        new_starts[number + 1] = end
    return new_starts, new_neighbors[:end], new_weights[:end]


@compiled
def weight_within(graph: Rows, group_of: np.ndarray) -> np.ndarray:
    """Return the weight of each node's edges to its own group."""
    starts, neighbors, weights = graph
    within = np.zeros(len(group_of))
    for node, group in enumerate(group_of):
        for entry in range(starts[node], starts[node + 1]):
            within[node] += weights[entry] * (group_of[neighbors[entry]] == group)
    return within
