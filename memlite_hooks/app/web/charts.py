"""Geometry for the drawings. The policy allows no inline style, so they are plain SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import cos, degrees, pi, sin, sqrt

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.recall import strength
from memlite_hooks.store.entities import Entity

CURVE_WIDTH, CURVE_HEIGHT, CURVE_STEPS = 280, 90, 56
SHORTEST_SPAN_DAYS = 365
RADIUS, EDGES_EACH = 220, 3


@dataclass
class Curve:
    points: str
    now: tuple[float, float]
    faded_y: float
    start: int
    end: int
    value: float


@dataclass
class Node:
    entity: Entity
    x: float
    y: float
    size: float
    angle: float


@dataclass
class Edge:
    ends: tuple[Node, Node]
    places: tuple[int, int]
    count: int
    width: float


def forgetting_curve(memory: MemoryRecord, now: int) -> Curve:
    """Plot a memory's strength from its last use on, as if it were never used again."""
    start = min(now, max(memory.timestamp, memory.last_accessed or 0))
    span = max(SHORTEST_SPAN_DAYS * strength.DAY_MS, (now - start) * 5 // 4)

    def point(moment: int) -> tuple[float, float]:
        height = CURVE_HEIGHT * (1 - strength.of(memory, moment))
        return round(CURVE_WIDTH * (moment - start) / span, 1), round(height, 1)

    path = (point(start + span * step // CURVE_STEPS) for step in range(CURVE_STEPS + 1))
    points = " ".join(f"{x},{y}" for x, y in path)
    faded_y = CURVE_HEIGHT * (1 - strength.FADED)
    return Curve(points, point(now), faded_y, start, start + span, strength.of(memory, now))


def graph(
    entities: Sequence[Entity], pairs: Mapping[tuple[int, int], int]
) -> tuple[dict[int, Node], list[Edge]]:
    """Place entities on a circle, where no labels meet, each beside the one it shares most with."""

    def affinity(one: int, other: int) -> float:
        shared = pairs.get((min(one, other), max(one, other)), 0)
        return shared / sqrt(entities[one].mentions * entities[other].mentions)

    order: list[int] = []
    left = list(range(len(entities)))
    while left:
        order.append(max(left, key=lambda place: sum(affinity(place, near) for near in order[-2:])))
        left.remove(order[-1])
    most = max((entity.mentions for entity in entities), default=1)
    nodes = {}
    for turn, place in enumerate(order):
        angle = 2 * pi * (turn + 0.5) / len(order) - pi / 2
        size = round(3 + 8 * sqrt(entities[place].mentions / most), 1)
        x, y = round(RADIUS * cos(angle), 1), round(RADIUS * sin(angle), 1)
        nodes[place] = Node(entities[place], x, y, size, round(degrees(angle), 1))
    ranked = sorted(pairs, key=lambda pair: -affinity(*pair))
    edges = {}
    for place in nodes:
        touching = [pair for pair in ranked if place in pair]
        for a, b in touching[:EDGES_EACH]:
            width = round(0.7 + 5 * min(1, affinity(a, b)) ** 2, 1)
            edges[a, b] = Edge((nodes[a], nodes[b]), (a, b), pairs[a, b], width)
    return nodes, list(edges.values())
