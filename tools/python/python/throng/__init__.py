"""Walking people from pedestrian trajectories and live simulations.

`animate` takes whole trajectories, and `Walkers` follows a simulation step by step. `import_files`,
`retarget`, `mirror` and `build` make an `Archive` of your own character and clips.

Lengths are in metres. World space has Y up, so the ground point (x, y) is at (x, 0, -y).
"""

import atexit as _atexit

from . import _native
from ._archive import Archive, Clip, Samples
from ._baking import build, import_files, mirror, retarget
from ._motion import Motion, animate
from ._poses import Poses
from ._reports import Error, InputWarning
from ._walkers import Walkers

__all__ = [
    "Archive",
    "Clip",
    "Error",
    "InputWarning",
    "Motion",
    "Poses",
    "Samples",
    "Walkers",
    "animate",
    "build",
    "import_files",
    "mirror",
    "retarget",
]
__version__: str = _native.__version__

_atexit.register(_native.remove_temporaries)
