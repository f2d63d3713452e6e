"""Python's values in the forms that the program takes. A wrong one is refused by its argument's name."""

import numbers
import os
import re
from collections.abc import Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._reports import Error

File: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = File | Iterable[File]
Names: TypeAlias = str | Iterable[str]
Span: TypeAlias = tuple[float | None, float | None] | range | slice | str

# Well-known text, as against a path such as "polygon (1).wkt".
WKT = re.compile(
    r"\s*(MULTI|GEOMETRY)?(POLYGON|LINESTRING|LINEARRING|COLLECTION)[ZM\s]*(\(.*\)|EMPTY)\s*", re.IGNORECASE | re.DOTALL
)


def wrong_type(name: str, value: object, wanted: str) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, value, "a path")
    return os.fsdecode(value)


def several(value: object) -> list[object]:
    """The items of a list or the like, or else the value alone, or nothing for None."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | os.PathLike):
        return list(value)
    return [] if value is None else [value]


def flags(**options: object) -> list[str]:
    """The flags of these names. A list repeats its flag; None and False leave it out."""
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            raise wrong_type(name, value, "one item or a list")
        for item in several(value):
            if isinstance(item, bool | np.bool_):
                words += [flag] * bool(item)
            elif isinstance(item, numbers.Real):
                words.append(f"{flag}={item}")
            elif isinstance(item, str | os.PathLike):
                words.append(f"{flag}={os.fsdecode(item)}")
            else:
                raise wrong_type(name, item, "text, a number or a path")
    return words


def span(name: str, value: Span | None) -> str | None:
    """A range as the program's FROM..TO."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, range | slice):
        if value.step not in (None, 1):
            raise Error(f"{name} has a step of {value.step}; give a range without one")
        value = (value.start, value.stop)
    # A list such as ids=[3, 7] would be meant as those two people, and so is no range.
    if not isinstance(value, tuple) or len(value) != 2:
        raise wrong_type(name, value, "a range, a slice or a tuple (from, to)")
    return "..".join("" if end is None else str(end) for end in value)


def whole_number(name: str, value: object, least: int) -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool):
        raise wrong_type(name, value, "a whole number")
    if not least <= int(value) < 2**64:
        raise Error(f"{name} is {value}; give a whole number from {least} to 2**64 - 1")
    return int(value)


def array(name: str, value: object, kinds: str, wanted: str) -> NDArray[Any]:
    """An array whose type is of one of NumPy's kinds, unless it is empty."""
    if np.ma.is_masked(value):
        raise Error(f"{name} has masked values; leave them out")
    try:
        found = np.asarray(list(value) if isinstance(value, Iterator | KeysView | ValuesView) else value)
    except ValueError:
        raise Error(f"{name} has rows of different lengths; give {wanted}") from None
    if found.size and found.dtype.kind not in kinds:
        raise TypeError(f"{name} must be {wanted}, not {type(value).__name__} of {found.dtype.name}")
    return found


def wall_source(walls: object) -> bytes | str | None:
    """Walls as bytes of well-known text, or as the path of a file."""
    if walls is None:
        return None
    if isinstance(walls, os.PathLike) or (isinstance(walls, str) and not WKT.fullmatch(walls)):
        return path("walls", walls)
    return "\n".join(map(well_known_text, several(walls))).encode() or None


def well_known_text(shape: object) -> str:
    # These are PedPy's walkable area, JuPedSim's geometry and shapely's shapes.
    shape = getattr(shape, "polygon", shape)
    text = shape.as_wkt() if hasattr(shape, "as_wkt") else getattr(shape, "wkt", shape)
    if not isinstance(text, str) or (text is shape and not WKT.fullmatch(text)):
        raise wrong_type("walls", shape, "one path, WKT, shapely's shapes, or an area of PedPy or JuPedSim")
    return text
