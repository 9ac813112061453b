"""Arrange the contents of one loop on a circle, an arc or a line, without overlap.

Seen from the loop's center, a branch covers a range of angles in each concentric ring: its outline. A loop
gets the smallest radius at which the outlines fit side by side. Angles run clockwise from the bottom.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.draw.coordinates.branch import PAIR_WIDTH, Backbone, Branch, LoopContents

_WEDGE_SLOPE = 1.0
"""The width gained per unit of depth by the wedge that is kept empty below a stem."""
_LOOP_CLEARANCE = 1.5
"""The distance between a loop and a branch that bends back towards it."""
_GROWTH_FACTOR = 1.03
_LINE_RADIUS = 1e7
"""A radius at which a circle is indistinguishable from a line."""


@dataclass(frozen=True)
class _Outline:
    """The angles that a branch covers in each ring, relative to the branch's axis."""

    min_angles: NDArray[np.float64]
    max_angles: NDArray[np.float64]
    base_half_angle: float
    """Half the angle between the branch's entry and exit."""
    distance: float
    """The distance from the loop's center to the branch's origin."""

    def reflect(self) -> "_Outline":
        return _Outline(-self.max_angles, -self.min_angles, self.base_half_angle, self.distance)


def build_stem(contents: LoopContents, pair_count: int) -> Branch:
    """Return the branch made of a stem of ``pair_count`` pairs and the loop that it closes."""
    step_counts = contents.step_counts
    if len(contents.branches) == 1:
        # Stretch the shorter side of a small internal loop, so that the helix stays straight.
        step_counts = [min(max(step_counts), 1.5 * count + 1) for count in step_counts]
    loop, radius, _ = _arrange_on_circle(contents, step_counts, PAIR_WIDTH, pair_count)
    heights = 1j * np.arange(pair_count)
    parts = (
        Backbone.from_nucleotides(heights - PAIR_WIDTH / 2),
        loop.transform(translation=1j * (pair_count - 1 + _compute_chord_distance(PAIR_WIDTH, radius))),
        Backbone.from_nucleotides(heights[::-1] + PAIR_WIDTH / 2),
    )
    return Branch(Backbone.concatenate(parts))


def arrange_on_circle(contents: LoopContents, end_distance: float) -> Backbone:
    """Arrange an exterior loop on a circle, with its 5′ and 3′ ends ``end_distance`` apart.

    The ends are at the bottom, unless there is a single branch, which then points up.
    """
    # The step counts include one step before the 5′ end and one after the 3′ end.
    loop, _, angles = _arrange_on_circle(contents, contents.step_counts, end_distance - 2, 0)
    return loop.transform(-np.exp(1j * angles[0])) if len(angles) == 1 else loop


def arrange_on_line(contents: LoopContents) -> Backbone:
    """Arrange an exterior loop from left to right on the x axis."""
    outlines = [_compute_outline(branch, _LINE_RADIUS) for branch in contents.branches]
    gaps = [count / _LINE_RADIUS for count in contents.step_counts]
    angles, total = _pack_outlines(outlines, gaps, np.full(_count_rings(outlines), -np.inf), 0.0)
    centered = [math.pi - total / 2 + angle for angle in (0, *angles, total)]
    return _assemble_loop(contents, _LINE_RADIUS, outlines, centered).transform(1, -1j * _LINE_RADIUS)


def arrange_on_arc(
    contents: LoopContents, min_chord: float, min_half_angle: float, max_half_angle: float = math.pi
) -> tuple[Backbone, float]:
    """Arrange a loop on a circular arc above the x axis, from ``-chord / 2`` to ``chord / 2``.

    The arc's half angle grows from ``min_half_angle`` until the contents fit. The chord grows from
    ``min_chord`` only once the half angle has reached ``max_half_angle``.

    Returns:
        The backbone between the two ends of the arc, and the chord length.
    """
    length = max(contents.min_length, min_chord / np.sinc(min_half_angle / math.pi))
    half_angles = np.linspace(max_half_angle, 0, 400)
    chord_ratios = np.sinc(half_angles / math.pi)
    while True:
        half_angle = float(np.interp(min_chord / length, chord_ratios, half_angles))
        radius = length / (2 * half_angle)
        chord_height = radius * math.cos(half_angle)
        outlines = [_compute_outline(branch, radius) for branch in contents.branches]
        reserved = math.pi - np.arccos(chord_height / (radius + np.arange(_count_rings(outlines))))
        angles = _distribute_outlines(outlines, contents.step_counts, reserved, math.pi - half_angle, radius)
        if angles is not None:
            loop = _assemble_loop(contents, radius, outlines, angles)
            return loop.transform(1, -1j * chord_height), 2 * radius * math.sin(half_angle)
        length *= _GROWTH_FACTOR


def _arrange_on_circle(
    contents: LoopContents, step_counts: list[float], opening: float, stem_pair_count: int
) -> tuple[Backbone, float, list[float]]:
    """Return a loop around the origin, open at the bottom, with its radius and the angle of each branch."""
    radius = _find_min_radius(sum(step_counts), [opening, *(branch.width for branch in contents.branches)])
    while True:
        outlines = [_compute_outline(branch, radius) for branch in contents.branches]
        reserved = _compute_reserved_angles(_count_rings(outlines), radius, stem_pair_count)
        start_angle = _compute_chord_angle(opening, radius) / 2
        angles = _distribute_outlines(outlines, step_counts, reserved, start_angle, radius)
        if angles is not None:
            return _assemble_loop(contents, radius, outlines, angles), radius, angles[1:-1]
        radius *= _GROWTH_FACTOR


def _distribute_outlines(
    outlines: list[_Outline],
    step_counts: list[float],
    reserved: NDArray[np.float64],
    start_angle: float,
    radius: float,
) -> list[float] | None:
    """Return the angles of the loop's start, of each branch and of its end, or None if they do not fit.

    ``reserved`` is the angle that must stay empty on each side of the bottom, per ring.
    """
    gaps = [count * _compute_chord_angle(1, radius) for count in step_counts]
    forward, total = _pack_outlines(outlines, gaps, reserved, start_angle)
    if total > math.tau + 1e-6:
        return None
    reflected = [outline.reflect() for outline in reversed(outlines)]
    backward, _ = _pack_outlines(reflected, gaps[::-1], reserved, start_angle)
    slack = np.cumsum(gaps)[:-1] / sum(gaps) * (math.tau - total)
    angles = (np.array(forward) + total - np.array(backward[::-1])) / 2 + slack
    return [start_angle, *angles.tolist(), math.tau - start_angle]


def _pack_outlines(
    outlines: list[_Outline], gaps: list[float], reserved: NDArray[np.float64], start_angle: float
) -> tuple[list[float], float]:
    """Return the minimum angle of each branch, and the total angle that the loop needs."""
    occupied = reserved.copy()
    angles, end_angle = [], start_angle
    for outline, gap in zip(outlines, gaps, strict=False):
        rings = occupied[: len(outline.min_angles)]
        angle = max(end_angle + gap + outline.base_half_angle, float((rings - outline.min_angles).max()))
        np.maximum(rings, angle + outline.max_angles, out=rings)
        angles.append(angle)
        end_angle = angle + outline.base_half_angle
    return angles, max(end_angle + gaps[-1] + start_angle, float((occupied + reserved).max(initial=0)))


def _assemble_loop(
    contents: LoopContents, radius: float, outlines: list[_Outline], angles: list[float]
) -> Backbone:
    """Return the backbone of a loop, given the angles of its start, of each branch and of its end."""
    half_angles = [0.0, *(outline.base_half_angle for outline in outlines), 0.0]
    parts = []
    for index, count in enumerate(contents.unpaired_counts):
        start, stop = angles[index] + half_angles[index], angles[index + 1] - half_angles[index + 1]
        unpaired_angles = start + (stop - start) / (count + 1) * np.arange(1, count + 1)
        parts.append(Backbone.from_nucleotides(-1j * radius * np.exp(-1j * unpaired_angles)))
        if index < len(outlines):
            rotation = -np.exp(-1j * angles[index + 1])
            translation = 1j * outlines[index].distance * rotation
            parts.append(contents.branches[index].backbone.transform(rotation, translation))
    return Backbone.concatenate(parts)


def _compute_outline(branch: Branch, radius: float) -> _Outline:
    """Return the outline of ``branch`` on a loop of ``radius``, moved outwards if it would touch the loop."""
    samples, half_width = branch.samples, branch.width / 2
    lateral = np.abs(samples.real)
    min_distance = radius + np.minimum(0.75 + 0.15 * lateral, _LOOP_CLEARANCE)
    overhangs = (lateral > half_width + 0.05) & (lateral < min_distance)
    required = np.sqrt(min_distance[overhangs] ** 2 - lateral[overhangs] ** 2) - samples.imag[overhangs]
    chord_distance = _compute_chord_distance(branch.width, radius)
    distance = float(required.max(initial=chord_distance))
    connector = 1j * np.arange(chord_distance, distance, 0.5)
    points = np.concatenate((samples + 1j * distance, connector - half_width, connector + half_width))

    distances, angles = np.maximum(np.abs(points), radius), np.arctan2(points.real, points.imag)
    heights = distances - radius
    margins = _compute_margins(heights) / distances
    rings = heights.astype(np.intp) + 1
    min_angles, max_angles = np.full(rings.max() + 3, np.inf), np.full(rings.max() + 3, -np.inf)
    np.minimum.at(min_angles, rings, angles - margins)
    np.maximum.at(max_angles, rings, angles + margins)
    # A point also occupies the two adjacent rings.
    return _Outline(
        np.minimum(np.minimum(min_angles[:-2], min_angles[1:-1]), min_angles[2:]),
        np.maximum(np.maximum(max_angles[:-2], max_angles[1:-1]), max_angles[2:]),
        _compute_chord_angle(branch.width, radius) / 2,
        distance,
    )


def _count_rings(outlines: list[_Outline]) -> int:
    return max((len(outline.min_angles) for outline in outlines), default=0)


def _compute_reserved_angles(ring_count: int, radius: float, stem_pair_count: int) -> NDArray[np.float64]:
    """Return the half angle, per ring, of the closing stem, if any, and the wedge below it."""
    if not stem_pair_count:
        return np.zeros(ring_count)
    heights = np.arange(ring_count, dtype=np.float64)
    wedge = _WEDGE_SLOPE * np.maximum(heights - stem_pair_count + 1, 0)
    return (_compute_margins(heights) + PAIR_WIDTH / 2 + wedge) / (radius + heights)


def _compute_margins(heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return half the minimum distance between branches. At height 0 they may be adjacent nucleotides."""
    return np.minimum(0.42 + 0.25 * heights, 1.2)


def _find_min_radius(step_count: float, chords: list[float]) -> float:
    """Return the radius of the circle that ``step_count`` unit chords and ``chords`` fill, by bisection."""
    low, high = max(1, *chords) / 2, step_count + sum(chords)
    for _ in range(24):
        radius = (low + high) / 2
        total = step_count * _compute_chord_angle(1, radius)
        total += sum(_compute_chord_angle(chord, radius) for chord in chords)
        low, high = (radius, high) if total > math.tau else (low, radius)
    return high


def _compute_chord_angle(chord: float, radius: float) -> float:
    return 2 * math.asin(min(chord / (2 * radius), 1))


def _compute_chord_distance(chord: float, radius: float) -> float:
    """Return the distance from the center of a circle to a chord."""
    return math.sqrt(max(radius**2 - chord**2 / 4, 0))
