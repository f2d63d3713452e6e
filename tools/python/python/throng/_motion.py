"""Walking people from whole trajectories."""

from __future__ import annotations

import html
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from . import _native
from ._arguments import File, Files, Names, Span, flags, path, span, wall_source, whole_number
from ._poses import Poses
from ._reports import Listener
from ._tables import table_of

if TYPE_CHECKING:
    import pandas as pd

# A page of this many poses has some 25 MB, and a notebook keeps it in its own file.
MOST_POSES_IN_A_NOTEBOOK = 500_000


class Motion:
    """People who walk along trajectories. `animate` makes it, and a notebook shows it as the viewer.

    It holds only the trajectories. Each method computes the poses anew, and always the same ones.
    """

    def __init__(self, native: _native.Motion, chosen: str) -> None:
        self._native = native
        self._chosen = chosen

    @property
    def bones(self) -> tuple[str, ...]:
        """The role, or else the name, of each bone in the results."""
        return tuple(self._native.bones())

    def to_numpy(self) -> Poses:
        """Every pose, as arrays."""
        return self._poses(None)

    def to_pandas(self) -> pd.DataFrame:
        """The table that `throng animate` writes as CSV: a row for each bone of each person in each frame."""
        return self.to_numpy().to_pandas()

    def chunks(self, rows: int = 2_000_000) -> Iterator[Poses]:
        """The poses of a few whole people at a time, for a run that is too large for memory.

        A chunk's table has at most `rows` rows, unless one person alone has more. Joined in order, the
        chunks are the whole.
        """
        most_poses = whole_number("rows", rows, 1) // len(self.bones)
        return map(self._poses, self._native.chunks(most_poses))

    def save(self, file: File, *, force: bool = False) -> None:
        """Writes a page (.html), skinned people (.glb) or the table (.csv), whole or not at all.

        With `force` it may replace one of the inputs.
        """
        with Listener() as listener:
            self._native.save(path("file", file), bool(force), listener)

    def __repr__(self) -> str:
        return f"<throng.Motion of {self._native.contents()}{self._chosen}>"

    def _repr_html_(self) -> str:
        if len(self._native.chunks(MOST_POSES_IN_A_NOTEBOOK)) > 1:
            advice = "is too long to show in a notebook: save it as a page, or choose a part with trim= or ids=."
            return f"<p><code>{html.escape(repr(self))}</code> {advice}</p>"
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.html")
            self.save(page)
            text = html.escape(page.read_text(encoding="utf-8"))
        return f'<iframe title="Walking people" style="width: 100%; height: 560px; border: 0" srcdoc="{text}"></iframe>'

    def _poses(self, chunk: tuple[int, int] | None) -> Poses:
        with Listener() as listener:
            return Poses(self._native.arrays(chunk, listener), self.bones, self._native.header())


def animate(
    source: object,
    *,
    fps: float | str | None = None,
    unit: float | str | None = None,
    order: Names | None = None,
    up: Literal["y", "z"] | None = None,
    z: Literal["elevation", "height", "none"] | None = None,
    archive: File | None = None,
    clip: Names | None = None,
    database: str | None = None,
    clips_from: Files | None = None,
    mesh: Files | None = None,
    allow_outside_files: bool = False,
    ids: Span | None = None,
    trim: Span | None = None,
    rate: float | None = None,
    seed: int = 0,
    max_gap: float | None = None,
    walls: object = None,
    bones: Names | None = None,
    axes: Literal["y-up", "input"] = "y-up",
    columns: Names | None = None,
) -> Motion:
    """Turns pedestrian trajectories into walking people. The poses are synthesised, not measured.

    The keywords are the flags of `throng animate`.

    Args:
        source: A file that the command reads, a DataFrame with columns such as id, frame, x and y, or a
            `pedpy.TrajectoryData`.
        fps: The input's frames a second, where it does not say.
        unit: The input's unit, where it does not say: "m", "cm", "mm", "in", or a number of metres.
        order: What the columns are, where their names do not say, such as ["frame", "id", "x", "y"].
        up: The input's vertical axis.
        z: What the vertical coordinate means. With "elevation" people walk on floors and stairs.
        archive: Your own character and its gaits, in place of the built-in humanoid.
        clip: The archive's idle and gaits, in place of those that are found.
        database: Move people by motion matching in this database of the archive.
        clips_from: Archives with clips that the database retargets as they play.
        mesh: glTF, VRM or FBX files whose meshes are spread over the crowd.
        allow_outside_files: Let a mesh read buffers and images outside its own folder.
        ids: Only these ids, such as range(500). The end is left out.
        trim: Only these seconds, such as (10, 30) or (None, 60). The end is left out.
        rate: Frames a second in the results. By default it is 25 to 60, and fits the input's frames.
        seed: Picks each person's body and step.
        max_gap: The longest gap in someone's samples to walk across, in seconds.
        walls: For a page: a file, WKT, shapely's shapes, a `pedpy.WalkableArea` or a `jupedsim.Geometry`.
        bones: Only these roles or names in arrays and tables.
        axes: With "input", arrays and tables have the ground point (x, y) at (x, y, 0).
        columns: Further columns of the table, among "frame", "heading" and "contacts".

    Raises:
        Error: The input cannot be used as it is. The message says what to do.
    """
    words = flags(fps=fps, unit=unit, order=order, up=up, z=z, max_gap=max_gap)
    words += flags(archive=archive, clip=clip, database=database, clips_from=clips_from)
    words += flags(mesh=mesh, allow_outside_files=allow_outside_files, seed=seed)
    words += flags(ids=span("ids", ids), trim=span("trim", trim), rate=rate, bones=bones, axes=axes, columns=columns)
    chosen = "".join(f"; only {name} {span(name, part)}" for name, part in [("ids", ids), ("seconds", trim)] if part)
    if isinstance(source, str | os.PathLike):
        with Listener() as listener:
            return Motion(_native.Motion(path("source", source), None, wall_source(walls), words, listener), chosen)
    table = table_of(source)
    if table.has_row_numbers and order is not None:
        words.insert(0, "--order=_")
    with Listener(table.reword) as listener:
        return Motion(_native.Motion(table.name, table.text, wall_source(walls), words, listener), chosen)
