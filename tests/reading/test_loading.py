import pickle
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import bjax
from bjax.datasets.loading import load_recordings
from bjax.errors import InputError
from bjax.machine.catalogue import CATALOGUE
from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["good/r2", "good/r10", "worn/day 1/r1"]):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        np.save(tmp_path / name, np.random.default_rng(seed).normal(size=600))
    for stray in [
        "good/README.txt",
        "good/._r2.npy",
        "worn/photo.jpg",
        "worn/notes.csv",
        "LICENSE",
    ]:
        (tmp_path / stray).write_text("Measured on 3 May 2024.\n")
    return tmp_path


@pytest.fixture
def manifest(folder):
    def manifest(text, encoding="utf-8"):
        (folder / "list.csv").write_bytes(text.encode(encoding))
        return folder / "list.csv"

    return manifest


def test_class_folders(folder):
    np.save(folder / "loose", np.ones(600))
    recordings = load_recordings(folder, fs=8000, rpm=900, bearing="6205", unit="m/s²")
    named = [(Path(recording.path).stem, recording.label) for recording in recordings]
    assert named == [("r2", "good"), ("r10", "good"), ("r1", "worn")]
    first = recordings[0]
    assert (first.fs, first.speed_rpm, first.unit) == (8000, 900, "m/s^2")
    assert first.orders == CATALOGUE["6205"]
    assert first.warnings == ("left out 1 file(s) in no class folder, such as loose.npy",)


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("疯瑰敝哭", "utf-8"), ("عيب", "utf-16"), ("Außenring", "cp1252"), ("дефект", "cp1251")],
)
def test_a_manifest_as_a_spreadsheet_saves_it(manifest, label, encoding):
    text = (
        "Survey, May\r\n Path ;LABEL;Fs (Hz);Speed RPM;Bearing Model;bpfo;Notes;\r\n"
        f"good\\r2.npy;{label};12.000;1797,5;SKF 6205-2RS;3,6;;\r\n;;;;\r\n"
        f"worn\\day 1\\r1.npy; {label} ;25.6 kHz;;;;\r\n"
    )
    first, second = load_recordings(manifest(text, encoding))
    assert (first.label, first.fs, first.speed_rpm) == (label, 12000, 1797.5)
    assert first.orders == CATALOGUE["6205"]._replace(bpfo=3.6)
    assert (second.label, second.fs, second.speed_rpm, second.orders) == (label, 25600, None, None)


def test_an_xlsx_manifest_is_found_in_its_folder(folder):
    book = openpyxl.Workbook()
    for row in [["path", "label", "fs", "channel"], ["good/r2.npy", 0, 8000.0, 1.0]]:
        book.active.append(row)
    book.save(folder / "manifest.xlsx")
    assert [(r.label, r.fs) for r in load_recordings(folder)] == [("0", 8000)]


def test_all_problems_at_once(manifest, folder):
    np.savetxt(folder / "copy.csv", 9.81 * np.load(folder / "good/r2.npy"), fmt="%.2f")
    text = """path,label,fs,speed_rpm
        good/r2.npy,good,8000,
        absent.npy,good,fast,

        good/r10.npy,,8000,"1,797"
        worn/day 1/r1.npy,worn,,
        copy.csv,worn,8000,"""
    with pytest.raises(InputError) as caught:
        load_recordings(manifest(text))
    causes = ["3:.*no such file.*'fast'", "5:.*no label", "5:.*ambiguous", "6:.*no sample rate"]
    for cause in [*causes, "7:.*same signal is 'good' in .*row 2"]:
        caught.match(f"row {cause}")


def test_labels_that_differ_by_case_or_spaces_are_one_class(manifest):
    text = "path,label\ngood/r2.npy,Inner  Race\ngood/r10.npy,inner race\ngood/r2.npy,inner race"
    recordings = load_recordings(manifest(text), fs=8000)
    assert {recording.label for recording in recordings} == {"inner race"}
    assert "'Inner  Race' was taken as 'inner race'" in recordings[0].warnings[0]


def test_options_fill_gaps_and_disagreements_are_reported(manifest):
    path = manifest("path,fs,rpm\ngood/r2.npy,8000,900\ngood/r10.npy,,")
    listed, bare = load_recordings(path, fs=12000, rpm=1500)
    assert (listed.fs, listed.speed_rpm, len(listed.warnings)) == (8000, 900, 2)
    assert (bare.fs, bare.speed_rpm, bare.warnings) == (12000, 1500, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,kind\na,b", "no 'path' column"),
        ("path,label\n", "lists no recordings"),
        ("path,label,Label\na,b,c", "two columns"),
        ("path,label,baering_id\na,b,c", "'bearing_id' misspelt"),
        ("path,bpfo\ngood/r2.npy,3.5", "no bpfi, bsf, ftf"),
        ("path,label\ngood/r2.npy,inner, small", "more cells"),
    ],
)
def test_bad_manifests(manifest, text, cause):
    with pytest.raises(InputError, match=cause):
        load_recordings(manifest(text), fs=8000)


def test_a_batch_keeps_its_order_and_its_bad_inputs(folder, manifest):
    listing = manifest("path\ngood/r10.npy\nabsent.npy\n")
    (folder / "empty").mkdir()
    (folder / "good" / "loop").symlink_to(folder)
    (folder / "worn" / "r3.wav").touch()
    inputs = [folder / "typo.mat", folder, listing, folder / "empty"]
    outcomes = []
    for source in pickle.loads(pickle.dumps(find_sources(inputs, Metadata(8000)))):
        try:
            outcomes.append(Path(source.load().path).stem)
        except InputError as error:
            outcomes.append(str(error).rpartition(": ")[2][:12])
    assert outcomes == [
        *("no such file", "r2", "r10", "r1", "the file is "),
        *("r10", "no such file", "no recording"),
    ]


@pytest.mark.parametrize("option", [{"fs": 25.6}, {"fs": np.nan}, {"rpm": 0}, {"unit": "furlong"}])
def test_bad_options_stop_the_batch(folder, option):
    with pytest.raises(InputError):
        bjax.inspect_all([folder], **option)
