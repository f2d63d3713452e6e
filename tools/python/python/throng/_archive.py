"""A skeleton with its clips, and poses of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import File, array, path, wrong_type
from ._reports import Error, Listener


@dataclass(frozen=True)
class Clip:
    """What an archive says of one of its clips."""

    name: str
    duration: float
    """Seconds."""
    frame_count: int
    is_loop: bool


@dataclass(frozen=True, eq=False)
class Samples:
    """Poses of one clip, in model space: metres, with Y up."""

    times: NDArray[np.float64]
    """The seconds of each pose, brought within the clip."""
    positions: NDArray[np.float32]
    """With the shape of the times, and then (bones, 3)."""
    rotations: NDArray[np.float32]
    """Quaternions x, y, z, w, with the shape of the times, and then (bones, 4)."""


class Archive:
    """A `.throng` file, read into memory and checked. It serves as that file's path too."""

    bones: tuple[str, ...]
    """Each bone's name. Parents come before their children."""
    parents: tuple[int | None, ...]
    """The index of each bone's parent."""
    roles: Mapping[str, int]
    """The index of the bone that has each humanoid role, such as "leftFoot"."""
    clips: Mapping[str, Clip]
    """The clips, by name."""
    databases: tuple[str, ...]
    """The names of its motion databases."""

    def __init__(self, file: File) -> None:
        with Listener() as listener:
            self._native = _native.Archive(path("file", file), listener)
        self._path = Path(file).absolute()
        bones = self._native.bones()
        self.bones = tuple(name for name, _, _ in bones)
        self.parents = tuple(parent for _, parent, _ in bones)
        self.roles = MappingProxyType({role: bone for bone, (_, _, role) in enumerate(bones) if role is not None})
        self.clips = MappingProxyType({clip[0]: Clip(*clip) for clip in self._native.clips()})
        self.databases = tuple(self._native.databases())

    def sample(self, clip: str | None = None, times: ArrayLike | None = None) -> Samples:
        """Poses every bone, as `throng pose` does.

        An additive clip is put on the rest pose, and travel that a pack has extracted is left out.

        Args:
            clip: The clip's name, or None for the rest pose.
            times: Seconds, in any order and of any shape. By default they are the clip's own frames.
        """
        if not isinstance(clip, str | None):
            raise wrong_type("clip", clip, "a clip's name")
        asked = None if times is None else array("times", times, "fiu", "numbers of seconds").astype(np.float64)
        if asked is not None and not np.isfinite(asked).all():
            raise Error("times has a NaN or an infinity; give finite numbers of seconds")
        with Listener() as listener:
            found, positions, rotations = self._native.sample(clip, None if asked is None else asked.ravel(), listener)
        shape, bones = found.shape if asked is None else asked.shape, len(self.bones)
        return Samples(found.reshape(shape), positions.reshape(*shape, bones, 3), rotations.reshape(*shape, bones, 4))

    def __fspath__(self) -> str:
        return str(self._path)

    def __repr__(self) -> str:
        return f"<throng.Archive {self._path}: {len(self.bones)} bones, {len(self.clips)} clips>"
