import html
import inspect
import logging
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pedpy
import pytest
import shapely
from pandas.testing import assert_frame_equal

import throng

pytestmark = pytest.mark.filterwarnings("error::throng.InputWarning")


def read(path):
    return pd.read_csv(path)


def page(motion):
    motion.save("page.html")
    return Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "keywords", "flags"),
    [
        ("040_c_56_h-.txt", {"ids": range(12)}, "--ids 0..12"),
        ("jupedsim.sqlite", {"trim": (2, 4.5), "seed": 3}, "--trim 2..4.5 --seed 3"),
        (
            "uo-050-180-180.txt",
            {"fps": 16, "unit": "cm", "bones": ["head", "hips"], "axes": "input", "columns": "frame,heading,contacts"},
            "--fps 16 --unit cm --bones head,hips --axes input --columns frame,heading,contacts",
        ),
        (
            "040_c_56_h-.txt",
            {"ids": slice(None, 9), "bones": "hips", "columns": ["contacts", "frame"]},
            "--ids ..9 --bones hips --columns contacts,frame",
        ),
    ],
)
def test_the_dataframe_is_the_commands_table(corpus, command, file, keywords, flags):
    source = corpus / "trajectories" / file
    command("animate", source, "-o", "command.csv", *flags.split())
    motion = throng.animate(source, **keywords)
    table = motion.to_pandas()
    assert len(table) > 1000
    assert_frame_equal(table, read("command.csv"), check_exact=True)
    motion.save("saved.csv")
    assert Path("saved.csv").read_bytes() == Path("command.csv").read_bytes()


@pytest.mark.parametrize(
    ("function", "name", "left_out"),
    [
        (throng.animate, "animate", {"force"}),
        (throng.import_files, "import", set()),
        (throng.retarget, "retarget", {"mesh", "allow_outside_files"}),
        (throng.mirror, "mirror", {"mesh", "allow_outside_files"}),
        (throng.build, "build", {"schema"}),
    ],
)
def test_the_keywords_are_the_flags(command, function, name, left_out):
    flags = re.findall(r"^ {6}--([\w-]+)", command(name, "-h").stdout.partition("Example")[0], re.MULTILINE)
    keywords = {key for key, it in inspect.signature(function).parameters.items() if it.kind == it.KEYWORD_ONLY}
    assert keywords == {flag.replace("-", "_") for flag in flags} - left_out


def test_a_file_a_dataframe_and_pedpys_data_give_the_same_people(walks):
    walks.to_csv("walks.csv", index=False)
    expected = throng.animate("walks.csv", fps=10).to_pandas()
    data = pedpy.TrajectoryData(data=walks, frame_rate=10)
    for source in (walks, walks.set_index(["id", "frame"]), walks.sample(frac=1, random_state=1), data.data):
        assert_frame_equal(throng.animate(source, fps=10).to_pandas(), expected)
    assert_frame_equal(throng.animate(data).to_pandas(), expected)
    timed = walks.assign(time=pd.to_timedelta(walks.frame * 100, "ms")).drop(columns="frame")
    assert_frame_equal(throng.animate(timed).to_pandas(), expected)
    with pytest.raises(throng.Error, match="10 fps.*25"):
        throng.animate(data, fps=25)


def test_people_follow_a_real_experiment_that_pedpy_read(corpus):
    data = pedpy.load_trajectory(trajectory_file=corpus / "trajectories" / "040_c_56_h-.txt")
    hips = throng.animate(data, bones="hips", axes="input", columns="frame").to_pandas()
    both = hips.merge(data.data, on=["id", "frame"], suffixes=("", "_measured"))
    assert len(both) == len(data.data)
    assert np.hypot(both.x - both.x_measured, both.y - both.y_measured).quantile(0.95) < 0.06


def test_ids_that_are_text_stay_text(walks):
    with pytest.warns(throng.InputWarning):
        motion = throng.animate(walks.assign(id="p" + walks.id.astype(str)), fps=10)
    motion.save("people.csv")
    assert_frame_equal(motion.to_pandas(), read("people.csv"))


def test_chunks_join_to_the_whole(walks):
    motion = throng.animate(walks, fps=10)
    whole = motion.to_pandas()
    for rows, count in [(1, 5), (len(whole) // 2, 3), (len(whole), 1)]:
        chunks = [chunk.to_pandas() for chunk in motion.chunks(rows)]
        assert len(chunks) == count
        assert_frame_equal(pd.concat(chunks, ignore_index=True), whole)


def test_arrays_have_an_item_for_each_pose(walks):
    poses = throng.animate(walks, fps=10, bones=["hips", "head"]).to_numpy()
    assert len(poses) == 5 * 121
    assert (poses.bones, poses.positions.shape, poses.contacts.shape) == (("hips", "head"), (605, 2, 3), (605, 2))
    assert list(np.unique(poses.ids)) == [3, 4, 5, 6, 7]
    assert (poses.positions[:, 1, 1] > poses.positions[:, 0, 1] + 0.3).all()
    assert np.median(poses.headings) == pytest.approx(np.pi / 2, abs=0.4)


def test_a_part_with_nobody_in_it_is_an_empty_table(walks):
    with pytest.warns(throng.InputWarning, match="nobody"):
        table = throng.animate(walks, fps=10, ids=range(100, 200)).to_pandas()
    assert (len(table), list(table)) == (0, ["time", "id", "bone", "x", "y", "z"])


def test_walls_are_the_same_in_every_form(walks):
    area = pedpy.WalkableArea(shapely.box(-1, 0, 9, 10).difference(shapely.box(4, 1, 5, 2)))
    room = area.polygon
    Path("polygon (1).wkt").write_text(room.wkt)
    forms = ["polygon (1).wkt", Path("polygon (1).wkt"), room.wkt, room, [room], area]
    pages = {page(throng.animate(walks, fps=10, walls=walls)) for walls in forms}
    assert len(pages) == 1
    assert page(throng.animate(walks, fps=10)) not in pages
    assert page(throng.animate(walks, fps=10, walls=room, bones="hips", axes="input", columns="heading")) in pages


def test_a_notebook_shows_the_page_unless_it_is_too_long(walks):
    motion = throng.animate(walks, fps=10)
    assert html.unescape(re.search('srcdoc="([^"]*)"', motion._repr_html_())[1]) == page(motion)
    long = throng.animate(walks.assign(frame=walks.frame * 200, x=walks.x * 200), fps=10, rate=200)
    assert "too long" in long._repr_html_()


def test_errors_are_in_the_programs_words(walks, command):
    walks.to_csv("walks.csv", index=False)
    said = command("animate", "walks.csv", "-o", "out.csv", status=1).stderr.splitlines()[-1]
    with pytest.raises(throng.Error) as error:
        throng.animate("walks.csv")
    assert f"error: {error.value}" == said


@pytest.mark.parametrize(
    ("keywords", "kind", "words"),
    [
        ({"rate": -1}, throng.Error, "--rate"),
        ({"bones": "hip"}, throng.Error, "hips"),
        ({"ids": [3, 7]}, TypeError, "ids must be a range"),
        ({"ids": range(0, 9, 2)}, throng.Error, "ids has a step"),
        ({"walls": 5}, TypeError, "walls must be"),
        ({"walls": "POLYGON ((0 0, 1 x))"}, throng.Error, "walls: .*not a point"),
        ({"walls": ["room.wkt"]}, TypeError, "walls must be one path"),
        ({"walls": "polygons/room (1)"}, throng.Error, "cannot read it"),
        ({"walls": "absent.wkt"}, throng.Error, "absent.wkt"),
        ({"archive": object()}, TypeError, "archive must be"),
        ({"database": "people"}, throng.Error, "--archive"),
    ],
)
def test_a_wrong_keyword_is_named(walks, keywords, kind, words):
    with pytest.raises(kind, match=words):
        throng.animate(walks, fps=10, **keywords)


def test_a_fault_in_a_dataframe_is_named_by_its_row(walks):
    walks.loc[17, "x"] = np.inf
    with pytest.raises(throng.Error, match="DataFrame: row 17: x"):
        throng.animate(walks, fps=10)
    with pytest.raises(TypeError, match="source must be"):
        throng.animate(walks.to_numpy())


def test_warnings_point_at_the_caller_and_notes_are_logged(walks, caplog, capfd):
    with caplog.at_level(logging.INFO, "throng"), pytest.warns(throng.InputWarning, match="move at only") as given:
        throng.animate(walks, fps=10, unit="mm")
    assert given[0].filename == __file__
    assert "5 people" in caplog.text
    assert capfd.readouterr() == ("", "")


def test_an_input_is_replaced_only_by_force_whatever_the_working_folder(walks, monkeypatch):
    walks.to_csv("walks.csv", index=False)
    motion, file = throng.animate("walks.csv", fps=10), Path("walks.csv").absolute()
    monkeypatch.chdir("..")
    with pytest.raises(throng.Error, match="both an input and the output"):
        motion.save(file)
    assert len(read(file)) == len(walks)
    motion.save(file, force=True)
    assert "bone" in read(file)


def test_no_row_of_a_dataframe_is_taken_for_a_comment_and_no_label_for_a_row(walks):
    expected = throng.animate(walks, fps=10).to_pandas()
    coloured = walks.assign(colour=np.where(walks.id > 4, "#ff0000", "blue"))[["colour", *walks]]
    assert_frame_equal(throng.animate(coloured, fps=10).to_pandas(), expected)
    for source, order in [(coloured, "_,id,frame,x,y"), (walks, "id,frame,x,y")]:
        unnamed = pd.DataFrame(source.to_numpy()).infer_objects()
        assert_frame_equal(throng.animate(unnamed, fps=10, unit="m", order=order).to_pandas(), expected)


def test_frames_that_may_not_be_the_tables_own_get_a_warning(walks):
    timed = walks.assign(time=walks.frame / 10, frame=walks.frame + 100)
    with pytest.warns(throng.InputWarning, match="join on time"):
        assert "only ids 3..5" in repr(throng.animate(timed, columns="frame", ids=(3, 5)))
