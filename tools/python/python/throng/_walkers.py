"""Walking people inside a simulation's loop."""

import numbers

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import File, Files, Names, array, flags, path, several, wall_source, whole_number, wrong_type
from ._reports import Error, Listener, warn

# Beyond this many metres from the origin, float32 cannot tell millimetres apart.
FAR = 16_384.0


class Walkers:
    """A crowd that is told everyone's position, step by step, and gives their poses.

    Everything about people is given in the order of the last step's ids. World space has Y up, so the
    ground point (x, y) is at (x, 0, -y). The poses are synthesised, not measured.

    Args:
        capacity: The most people at one time.
        record: Keep every step, for `save`. That takes 40 bytes for each person in each step.
        walls: What a saved page shows as walls, as for `animate`.
        bones: Only these roles or names.
        seed: Picks each person's body and step. An id gets the same body as from `animate`.
        archive, clip, database, clips_from, mesh, allow_outside_files: Who walks, as for `animate`.
    """

    def __init__(
        self,
        capacity: int,
        *,
        record: bool = False,
        walls: object = None,
        bones: Names | None = None,
        seed: int = 0,
        archive: File | None = None,
        clip: Names | None = None,
        database: str | None = None,
        clips_from: Files | None = None,
        mesh: Files | None = None,
        allow_outside_files: bool = False,
    ) -> None:
        words = flags(archive=archive, clip=clip, database=database, clips_from=clips_from)
        words += flags(mesh=mesh, allow_outside_files=allow_outside_files)
        names = [name.strip() for item in several(bones) for name in str(item).split(",")]
        self._capacity, seed = whole_number("capacity", capacity, 1), whole_number("seed", seed, 0)
        with Listener() as listener:
            self._native = _native.Walkers(
                self._capacity, seed, bool(record), names, wall_source(walls), words, listener
            )
        self._bones = tuple(self._native.bones())
        self._was_far = False

    def step(
        self,
        dt: float,
        ids: ArrayLike,
        positions: ArrayLike,
        orientations: ArrayLike | None = None,
        *,
        heights: ArrayLike | None = None,
    ) -> NDArray[np.float32]:
        """Moves everyone to where they are after `dt` seconds, and gives their joints.

        Args:
            dt: The seconds since the last step, from 0 to 10.
            ids: A whole number for each person. A new id enters, standing, and a missing one leaves.
            positions: Ground points (x, y) in metres, with the shape (people, 2).
            orientations: Directions (x, y) to face. With none, or (0, 0), people turn to where they go.
            heights: Body heights from 0.8 to 2.4 m, which count as people enter. NaN is an unknown one.

        Returns:
            A new array of world positions, with the shape (people, bones, 3).

        Raises:
            Error, TypeError: The named argument is wrong. The walkers are as they were.
        """
        if not isinstance(dt, numbers.Real) or isinstance(dt, bool):
            raise wrong_type("dt", dt, "a number of seconds")
        people, places = _ids(ids), _points("positions", positions)
        ways = None if orientations is None else _points("orientations", orientations)
        statures = None if heights is None else _heights(heights)
        if not self._was_far and len(places) and FAR < abs(places[0]).max() < np.inf:
            warn("positions lie so far from the origin that float32 joints are coarse; subtract a point near them")
            self._was_far = True
        return self._native.step(float(dt), people, places, ways, statures).reshape(-1, len(self._bones), 3)

    @property
    def bones(self) -> tuple[str, ...]:
        """Each bone's role, such as "hips" or "leftFoot", or else its name."""
        return self._bones

    @property
    def capacity(self) -> int:
        """The most people at one time."""
        return self._capacity

    @property
    def time(self) -> float:
        """The seconds of all steps so far."""
        return self._native.time()

    @property
    def ids(self) -> NDArray[np.int64]:
        """The ids of the last step."""
        return self._native.ids()

    @property
    def headings(self) -> NDArray[np.float32]:
        """The way that each person faces, in radians from +Z towards +X."""
        return self._native.headings()

    @property
    def contacts(self) -> NDArray[np.bool_]:
        """Whether the left and the right foot touch the ground, with the shape (people, 2)."""
        return self._native.contacts().reshape(-1, 2)

    @property
    def rotations(self) -> NDArray[np.float32]:
        """Each bone's rotation in world space as a quaternion x, y, z, w, with the shape (people, bones, 4)."""
        return self._native.rotations().reshape(-1, len(self._bones), 4)

    def save(self, file: File, *, force: bool = False) -> None:
        """Writes all steps so far, at 25 frames a second, as .html, .glb or .csv. It needs record=True.

        With `force` it may replace one of the inputs.
        """
        with Listener() as listener:
            self._native.save(path("file", file), bool(force), listener)

    def __repr__(self) -> str:
        return f"<throng.Walkers: {len(self.ids)} of at most {self.capacity} people, at {self.time:.2f} s>"


def _ids(value: ArrayLike) -> NDArray[np.int64]:
    ids = array("ids", value, "iu", "whole numbers")
    if ids.ndim != 1:
        raise Error(f"ids has the shape {ids.shape}; give one number for each person")
    if ids.dtype == np.uint64 and (ids >= 2**63).any():
        raise Error(f"ids has {ids.max()}; give numbers under 2**63")
    return np.require(ids, np.int64, ["C", "A"])


def _heights(value: ArrayLike) -> NDArray[np.float64]:
    heights = array("heights", value, "fiu", "a number for each person")
    if heights.ndim != 1:
        raise Error(f"heights has the shape {heights.shape}; give one number for each person")
    return np.require(heights, np.float64, ["C", "A"])


def _points(name: str, value: ArrayLike) -> NDArray[np.float64]:
    points = array(name, value, "fiu", "a pair of numbers for each person")
    if points.shape != (0,) and points.shape[1:] != (2,):
        raise Error(f"{name} has the shape {points.shape}; give (x, y) for each person, as (people, 2)")
    return np.require(points.reshape(-1, 2), np.float64, ["C", "A"])
