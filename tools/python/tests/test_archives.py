import json
from pathlib import Path

import numpy as np
import pytest

import throng


@pytest.fixture
def person(command):
    command("demo", "-o", "demo.html", "--write-archive", "person.throng")
    return throng.Archive("person.throng")


def test_an_import_is_the_commands(corpus, command):
    files = [corpus / "ozz-pab" / name for name in ("skeleton.fbx", "walk.fbx", "run.fbx")]
    command("import", *files, "-o", "command.throng", "--codec", "small", "--trim", "0.1..")
    archive = throng.import_files(files, "-python.throng", codec="small", trim=(0.1, None))
    assert Path(archive).read_bytes() == Path("command.throng").read_bytes()
    assert list(archive.clips) == ["walk", "run"]
    assert archive.parents[archive.roles["leftFoot"]] == archive.roles["leftLowerLeg"]


def test_samples_are_the_commands_poses(person, command):
    printed = json.loads(command("pose", "person.throng", "--clip", "walk", "--json").stdout)
    samples = person.sample("walk")
    assert list(person.bones) == printed["bones"]
    assert list(samples.times) == [frame["time"] for frame in printed["frames"]]
    assert len(samples.times) == person.clips["walk"].frame_count
    for name in ("positions", "rotations"):
        assert np.array_equal(getattr(samples, name), np.float32([frame[name] for frame in printed["frames"]]))


def test_times_may_be_many_in_any_order_and_shape(person):
    own, bones = person.sample("walk"), len(person.bones)
    picks = np.random.default_rng(1).integers(len(own.times), size=(40, 50))
    assert np.array_equal(person.sample("walk", own.times[picks]).positions, own.positions[picks])
    assert np.array_equal(person.sample("walk", 99).positions, own.positions[-1])
    assert person.sample("walk", []).rotations.shape == (0, bones, 4)
    assert person.sample().positions.shape == (1, bones, 3)


def test_a_capture_is_retargeted_and_mirrored(corpus, person):
    capture = throng.import_files(corpus / "cmu-walk" / "02_01.bvh", "capture.throng")
    moved = throng.retarget(capture, person, "moved.throng", plant_feet=True, write_map="map.json")
    assert moved.bones == person.bones
    assert json.loads(Path("map.json").read_text())
    (name,) = moved.clips
    mirrored = throng.mirror(moved, "mirrored.throng")
    left = moved.sample(name).positions[:, moved.roles["leftHand"]]
    right = mirrored.sample(*mirrored.clips).positions[:, moved.roles["rightHand"]]
    assert np.ptp(left, axis=0).max() > 2
    assert right * [-1, 1, 1] == pytest.approx(left, abs=0.002)


def test_faults_are_named(person):
    Path("cut.throng").write_bytes(Path(person).read_bytes()[:5000])
    faults = [
        (lambda: throng.Archive("cut.throng"), "cut.throng: "),
        (lambda: throng.import_files("absent.fbx", "out.throng"), "absent.fbx: "),
        (lambda: throng.mirror(person, person), "both an input and the output"),
        (lambda: throng.mirror(person, "look.html"), "writes archives"),
        (lambda: person.sample("wakl"), "person.throng: .*walk"),
        (lambda: person.sample("walk", [0, np.nan]), "times has a NaN"),
    ]
    for call, words in faults:
        with pytest.raises(throng.Error, match=words):
            call()
