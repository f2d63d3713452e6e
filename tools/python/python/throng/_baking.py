"""The commands that write archives. The keywords are their flags, and `force` lets an output replace an input."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from . import _native
from ._archive import Archive
from ._arguments import File, Files, Names, Span, flags, path, several, span
from ._reports import Error, Listener

Codec: TypeAlias = Literal["auto", "fast", "small"]


def import_files(
    files: Files,
    output: File,
    *,
    unit: float | str | None = None,
    up: Literal["y", "z"] | None = None,
    trim: Span | None = None,
    tolerance: float | str | None = None,
    codec: Codec = "auto",
    body: Mapping[str, File] | None = None,
    roles: File | None = None,
    allow_outside_files: bool = False,
    force: bool = False,
) -> Archive:
    """Bakes glTF, VRM, FBX and BVH files into an archive, as `throng import` does.

    Args:
        files: The first gives the skeleton. Clips come from all of them, bound by bone name.
        output: The archive to write.
        unit: The files' unit, in place of their own: "m", "dm", "cm", "mm", "in", or a number of metres.
        up: The axis that points up in BVH files.
        trim: Only these seconds of every clip, such as (2, None).
        tolerance: How far a point 3 cm from any bone may be from the source, in metres. It is 0.2 mm by default.
        codec: How keys are stored. "auto" is "small" for long clips.
        body: Other characters with the same bones, by the name to give each.
        roles: A JSON file of humanoid roles for bones. The others are found.
        allow_outside_files: Let a glTF file read buffers outside its own folder.
        force: Let the output replace an input.
    """
    bodies = [f"{name}={path('body', file)}" for name, file in dict(body or {}).items()]
    words = flags(unit=unit, up=up, trim=span("trim", trim), tolerance=tolerance, codec=codec, body=bodies)
    words += flags(roles=roles, allow_outside_files=allow_outside_files, force=force)
    return _bake("import", [path("files", file) for file in several(files)], output, words)


def retarget(
    source: File,
    target: File,
    output: File,
    *,
    clip: Names | None = None,
    map: File | None = None,
    write_map: File | None = None,
    plant_feet: bool = False,
    source_yaw: float | None = None,
    codec: Codec = "auto",
    force: bool = False,
) -> Archive:
    """Bakes the clips of one archive onto the skeleton of another, as `throng retarget` does.

    Args:
        source: The archive with the clips.
        target: The archive with the skeleton.
        output: The archive to write.
        clip: Only these clips.
        map: A JSON map, in place of the automatic one for humanoids.
        write_map: Also write the map here, to edit.
        plant_feet: Keep the feet as far above the floor, and as still in stance, as the source's.
        source_yaw: Turn the source by these degrees first, in place of the map's own turn.
        codec: How keys are stored.
        force: Let the output replace an input.
    """
    words = flags(clip=clip, map=map, write_map=write_map, plant_feet=plant_feet, source_yaw=source_yaw)
    words += flags(codec=codec, force=force)
    return _bake("retarget", [path("source", source), path("target", target)], output, words)


def mirror(
    source: File,
    output: File,
    *,
    clip: Names | None = None,
    map: File | None = None,
    write_map: File | None = None,
    codec: Codec = "auto",
    force: bool = False,
) -> Archive:
    """Bakes the clips of an archive with left and right exchanged, as `throng mirror` does.

    The keywords are those of `retarget`.
    """
    words = flags(clip=clip, map=map, write_map=write_map, codec=codec, force=force)
    return _bake("mirror", [path("source", source)], output, words)


def build(
    pack: File,
    output: File,
    *,
    strict: bool = False,
    allow_missing: bool = False,
    allow_outside_files: bool = False,
    force: bool = False,
) -> Archive:
    """Builds an archive from a pack, as `throng build` does.

    Args:
        pack: A JSON file that lists a skeleton, clips and motion databases.
        output: The archive to write.
        strict: Fail on a missing source, instead of skipping its clips.
        allow_missing: Let clips whose sources are missing be dropped from an existing output.
        allow_outside_files: Let a glTF file read buffers outside its own folder.
        force: Let the output replace an input.
    """
    words = flags(strict=strict, allow_missing=allow_missing, allow_outside_files=allow_outside_files, force=force)
    return _bake("build", [path("pack", pack)], output, words)


def _bake(command: str, inputs: list[str], output: File, words: list[str]) -> Archive:
    name = path("output", output)
    if name.lower().endswith((".html", ".htm")):
        raise Error(f"{name}: this function writes archives; name a .throng file, or use the throng command for a page")
    with Listener() as listener:
        _native.run([command, *words, *flags(output=name), "--", *inputs], listener)
    return Archive(name)
