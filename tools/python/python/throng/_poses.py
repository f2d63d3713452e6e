"""The poses of many people, as arrays and as a DataFrame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

    from ._native import _Arrays


class Poses:
    """An item for each person in each frame, by id and then by time. `Motion` makes these.

    The numbers are those of the command's CSV file, so lengths are rounded to 0.01 mm.
    """

    bones: tuple[str, ...]
    """Each bone's role, or else its name."""
    ids: NDArray[Any]
    """Whose pose each is: int64, or text if the input's ids are text."""
    times: NDArray[np.float64]
    """Seconds on the input's clock."""
    frames: NDArray[np.float64] | None
    """The input's frame numbers, if `columns` has "frame"."""
    positions: NDArray[np.float64]
    """Metres, with the shape (poses, bones, 3)."""
    headings: NDArray[np.float64]
    """The way that the person faces: radians from +Z towards +X, or with axes="input" from +x towards +y."""
    contacts: NDArray[np.bool_]
    """Whether the left and the right foot touch the ground, with the shape (poses, 2)."""

    def __init__(self, arrays: _Arrays, bones: tuple[str, ...], header: list[str]) -> None:
        people = [person for person, _ in arrays["people"]]
        id_type = object if any(isinstance(person, str) for person in people) else np.int64
        self._header = header
        self.bones = bones
        self.ids = np.array(people, id_type).repeat([poses for _, poses in arrays["people"]])
        self.times = arrays["times"]
        self.frames = arrays["frames"] if "frame" in header else None
        self.positions = arrays["positions"].reshape(-1, len(bones), 3)
        self.headings = arrays["headings"]
        self.contacts = arrays["contacts"].reshape(-1, 2)

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return f"<throng.Poses: {len(self)} poses of {len(self.bones)} bones>"

    def to_pandas(self) -> pd.DataFrame:
        """A row for each bone of each pose, with the columns of the command's CSV file."""
        import pandas as pd  # It takes longer to load than the command takes to run.

        of_poses: dict[str, NDArray[Any]] = {
            "time": self.times,
            "id": self.ids,
            "heading": self.headings,
            "left_contact": self.contacts[:, 0].astype(np.int64),
            "right_contact": self.contacts[:, 1].astype(np.int64),
        }
        if self.frames is not None:
            # Whole numbers are what joins with the input's own frames.
            of_poses["frame"] = self.frames if (self.frames % 1).any() else self.frames.astype(np.int64)
        columns: dict[str, Any] = {
            name: values.repeat(len(self.bones)) for name, values in of_poses.items() if name in self._header
        }
        columns["bone"] = pd.Index(self.bones).take(np.tile(np.arange(len(self.bones)), len(self)))
        columns |= {name: self.positions[..., axis].flatten() for axis, name in enumerate("xyz")}
        return pd.DataFrame({name: columns[name] for name in self._header}, copy=False)
