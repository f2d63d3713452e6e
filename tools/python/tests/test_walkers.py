import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import throng

DT = 0.04
IDS = np.array([7, -2, 10**12])


def places(step):
    """Three people who go along x, along y and nowhere."""
    way = 1.3 * DT * step
    return np.array([[way, 0.0], [5.0, way], [-3.0, -4.0]])


def walked(steps=50, **keywords):
    walkers = throng.Walkers(4, **keywords)
    return walkers, np.array([walkers.step(DT, IDS, places(step)) for step in range(steps)])


def test_people_walk_where_they_are_told():
    walkers, joints = walked(150)
    assert (joints.shape, joints.dtype) == ((150, 3, len(walkers.bones), 3), np.float32)
    hips = joints[-1, :, walkers.bones.index("hips")]
    assert hips[:, [0, 2]] * [1, -1] == pytest.approx(places(149), abs=0.06)
    assert ((hips[:, 1] > 0.7) & (hips[:, 1] < 1.2)).all()
    assert np.cos(walkers.headings[:2] - [np.pi / 2, np.pi]) == pytest.approx(1, abs=0.01)
    assert (list(walkers.ids), walkers.time) == (list(IDS), pytest.approx(6))


def test_feet_take_turns_and_stay_where_they_are_set_down():
    walkers, _ = walked()
    feet = [[walkers.bones.index(side + part) for part in ("Foot", "Toes")] for side in ("left", "right")]
    steps = [(walkers.step(DT, IDS, places(step))[0][feet], walkers.contacts) for step in range(50, 200)]
    soles, contacts = (np.array(part) for part in zip(*steps, strict=True))
    assert contacts[:, 2].all()
    down = contacts[:, 0]
    assert ((down.mean(axis=0) > 0.4) & (down.mean(axis=0) < 0.75)).all()
    slides = np.linalg.norm(np.diff(soles[..., [0, 2]], axis=0), axis=-1).min(axis=-1)
    assert np.median(slides[down[1:] & down[:-1]]) < 0.001


def test_rotations_carry_each_bone_to_the_next():
    walkers, _ = walked(bones=["leftLowerLeg", "leftFoot"])
    shins = []
    for step in range(50, 80):
        knee, ankle = walkers.step(DT, IDS, places(step))[0]
        back, w = -walkers.rotations[0, 0, :3], walkers.rotations[0, 0, 3]
        shins.append(ankle - knee + 2 * np.cross(back, np.cross(back, ankle - knee) + w * (ankle - knee)))
    assert np.ptp(shins, axis=0).max() < 1e-3


def test_someone_who_enters_on_the_move_goes_forwards_at_once():
    assert np.cos(walked(2)[0].headings[:2] - [np.pi / 2, np.pi]) == pytest.approx(1, abs=0.01)


def test_people_face_their_orientations():
    walkers = throng.Walkers(1)
    for step in range(75):
        walkers.step(DT, [1], [[0.5 * DT * step, 0]], orientations=[[0, -1]])
    assert walkers.headings[0] == pytest.approx(0, abs=0.05)


def test_nobody_depends_on_the_order_or_on_who_comes_and_goes():
    _, expected = walked()
    walkers = throng.Walkers(4)
    for step in range(50):
        order = np.random.default_rng(step).permutation(3)
        joints = walkers.step(DT, [100 + step // 7, *IDS[order]], [[9, 9], *places(step)[order]])
        assert np.array_equal(joints[1:], expected[step, order])
    assert walkers.step(DT, [], []).shape == (0, len(walkers.bones), 3)


def test_arrays_may_be_laid_out_in_any_way():
    _, expected = walked(3)
    walkers = throng.Walkers(3)
    table = pd.DataFrame({"id": IDS, "x": places(1)[:, 0], "y": places(1)[:, 1]})
    walkers.step(DT, IDS.repeat(2)[::2], np.asfortranarray(places(0)).astype(">f8"))
    walkers.step(DT, table.id, table[["x", "y"]])
    assert np.array_equal(walkers.step(np.float64(DT), tuple(IDS), list(map(tuple, places(2)))), expected[2])


@pytest.mark.parametrize(
    ("wrong", "kind", "words"),
    [
        ({"dt": "0.04"}, TypeError, "dt must be"),
        ({"dt": -1}, throng.Error, "dt is -1"),
        ({"dt": np.nan}, throng.Error, "dt is NaN"),
        ({"dt": 40}, throng.Error, "dt is 40"),
        ({"ids": [1.0, 2.0, 3.0]}, TypeError, "ids must be whole numbers"),
        ({"ids": ["a", "b", "c"]}, TypeError, "ids must be whole numbers"),
        ({"ids": None}, TypeError, "ids must be"),
        ({"ids": [[1, 2, 3]]}, throng.Error, r"ids has the shape \(1, 3\)"),
        ({"ids": np.array([1, 2, 2**63], np.uint64)}, throng.Error, "ids has 92233"),
        ({"ids": [1, 5, 1]}, throng.Error, "ids has 1 twice"),
        ({"ids": range(5), "positions": np.zeros((5, 2))}, throng.Error, "ids has 5 people, and the capacity is 4"),
        ({"positions": np.zeros((3, 3))}, throng.Error, r"positions has the shape \(3, 3\)"),
        ({"positions": np.zeros(6)}, throng.Error, "positions has the shape"),
        ({"positions": np.zeros((2, 2))}, throng.Error, "positions has 2 rows, and ids has 3"),
        ({"positions": [[0, 0], [1], [2, 2]]}, throng.Error, "positions has rows of different lengths"),
        ({"positions": np.zeros((3, 2), complex)}, TypeError, "positions must be"),
        ({"positions": np.ma.masked_equal(np.eye(3, 2), 1)}, throng.Error, "positions has masked"),
        ({"ids": [1, 2, 3], "positions": [[0, 0], [1, np.nan], [2, 2]]}, throng.Error, r"positions\[1\], of id 2"),
        ({"orientations": np.full((3, 2), np.inf)}, throng.Error, r"orientations\[0\]"),
        ({"orientations": np.zeros(3)}, throng.Error, "orientations has the shape"),
    ],
)
def test_a_wrong_argument_is_named_and_changes_nothing(wrong, kind, words):
    _, expected = walked(21)
    walkers, _ = walked(20)
    with pytest.raises(kind, match=words):
        walkers.step(**{"dt": DT, "ids": IDS, "positions": places(20)} | wrong)
    assert (list(walkers.ids), walkers.time) == (list(IDS), pytest.approx(0.8))
    assert np.array_equal(walkers.step(DT, IDS, places(20)), expected[20])


@pytest.mark.parametrize(("capacity", "words"), [(0, "capacity is 0"), (2.5, "capacity must be"), (10**12, "limit")])
def test_a_wrong_capacity_is_refused(capacity, words):
    with pytest.raises((throng.Error, TypeError), match=words):
        throng.Walkers(capacity)


def test_a_recording_has_the_very_poses_of_the_run():
    walkers, joints = walked(record=True)
    walkers.save("run.csv")
    table = pd.read_csv("run.csv")
    for index, person in enumerate(IDS):
        saved = table[table.id == person][["x", "y", "z"]].to_numpy().reshape(50, -1, 3)
        assert saved == pytest.approx(joints[:, index], abs=2e-5)


def test_saving_needs_a_recording():
    with pytest.raises(throng.Error, match="record=True"):
        walked()[0].save("run.html")
    with pytest.raises(throng.Error, match="no frame"):
        throng.Walkers(1, record=True).save("run.html")
    assert not list(Path().iterdir())


def test_map_coordinates_walk_as_near_the_origin_with_a_warning():
    near, joints = walked()
    walkers = throng.Walkers(3)
    with pytest.warns(throng.InputWarning, match="far from the origin") as given:
        far = [walkers.step(DT, IDS, places(step) + [4e5, 5e6]) for step in range(50)]
    assert len(given) == 1
    assert far[-1][..., 1] == pytest.approx(joints[-1][..., 1], abs=1e-4)
    assert walkers.rotations == pytest.approx(near.rotations, abs=1e-3)


def test_people_move_by_motion_matching(corpus):
    clips = [{"source": str(corpus / "accad" / "*.bvh"), "name": "{file}", "root": "full", "unit": "cm"}]
    skeleton = str(corpus / "accad" / "Male1_A1_Stand.bvh")
    Path("pack.json").write_text(
        json.dumps({"skeleton": skeleton, "clips": clips, "databases": {"all": {"clips": ["*"]}}})
    )
    archive = throng.build("pack.json", "actor.throng")
    assert archive.databases == ("all",)
    _, joints = walked(150, archive=archive, database="all", bones=["hips", "leftFoot"])
    assert joints[-1, :, 0][:, [0, 2]] * [1, -1] == pytest.approx(places(149), abs=0.3)
    assert np.ptp(joints[50:, 0, 1, 0] - joints[50:, 0, 0, 0]) > 0.4


def test_the_example_empties_a_real_simulations_room(root):
    names = runpy.run_path(root / "tools" / "python" / "examples" / "bottleneck.py")
    assert names["simulation"].agent_count() == 0
    assert 1.4 < names["highest"] < 2
    assert Path("bottleneck.html").stat().st_size > 500_000
    throng.Walkers(1, walls=names["simulation"].get_geometry())


def test_people_have_their_heights_live_and_when_saved(tmp_path):
    walkers = throng.Walkers(4, record=True, bones="head")
    heights = dict(zip(IDS, [1.2, 2.0, np.nan], strict=True))
    for step in range(10):
        heads = walkers.step(DT, heights.keys(), places(step), heights=heights.values())[:, 0, 1]
    assert heads[:2] / [1.2, 2.0] == pytest.approx([0.87, 0.87], abs=0.05)
    assert 1.3 < heads[2] < 1.8
    walkers.save(tmp_path / "live.csv")
    saved = pd.read_csv(tmp_path / "live.csv").groupby("id").y.last()
    assert saved[IDS].to_numpy() == pytest.approx(heads, abs=1e-4)
    with pytest.raises(throng.Error, match=r"heights\[1\], of id -2, is 175"):
        walkers.step(DT, IDS, places(10), heights=[1.7, 175, 1.7])


def test_a_video_is_left_to_the_page_and_a_mapping_of_meshes_is_refused(tmp_path):
    with pytest.raises(throng.Error, match="Save video"):
        walked(5, record=True)[0].save(tmp_path / "talk.mp4")
    with pytest.raises(TypeError, match="mesh must be one item or a list"):
        throng.Walkers(4, mesh={"ann.glb": [1, 2]})
