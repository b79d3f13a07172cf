import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bjax.errors import InputError
from bjax.storage.archive import read_archive, write_archive

META = {"version": 1, "labels": ["正常", "inner"], "nested": {"rate": 12000.5}}
ARRAYS = {
    "layer/0/bins": np.arange(12, dtype=np.uint8).reshape(3, 4),
    "fortran": np.asfortranarray(np.arange(6.0).reshape(2, 3)),
    "scalar": np.array(2.5, np.float32),
    "empty": np.zeros((0, 3), np.int32),
    "mask": np.array([True, False]),
}


def assert_intact(meta, arrays):
    assert meta == META
    assert arrays.keys() == ARRAYS.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)
        assert array.flags.c_contiguous
        assert array.flags.writeable


def npy(shape, descr):
    buffer = io.BytesIO()
    header = {"shape": shape, "descr": descr, "fortran_order": False}
    np.lib.format.write_array_header_1_0(buffer, header)
    return buffer.getvalue() + bytes(8)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "model.bjax"
    write_archive(path, META, ARRAYS)
    return path


def test_round_trip(written):
    assert_intact(*read_archive(written))


def test_equal_contents_give_equal_bytes(written, tmp_path):
    write_archive(tmp_path / "again", META, dict(reversed(ARRAYS.items())))
    assert (tmp_path / "again").read_bytes() == written.read_bytes()
    with zipfile.ZipFile(written) as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}


def test_objects_are_not_written(tmp_path):
    with pytest.raises(TypeError, match="labels"):
        write_archive(tmp_path / "model", {}, {"labels": np.array(["a"], object)})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"a.npy": npy((1,), "|O")}, "not numeric"),
        ({"a.npy": npy((10**12,), "<f8")}, "disagrees"),
        ({"a.npy": npy((-1, -1), "<f8")}, "negative"),
        ({"run.py": b"print()"}, "unexpected member"),
        ({"meta.json": b"[]"}, "not a JSON object"),
        ({"meta.json": b'{"a":' * 100 + b"1" + b"}" * 100}, "nests deeper"),
        ({"meta.json": b"[" * 10**6}, "damaged"),
    ],
)
def test_hostile_members_are_refused(tmp_path, members, cause):
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        for name, content in ({"meta.json": b"{}"} | members).items():
            archive.writestr(name, content)
    with pytest.raises(InputError, match=cause):
        read_archive(tmp_path / "model")


def test_compressed_members_are_not_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("meta.json", b" " * 10**6 + b"{}")
    with pytest.raises(InputError, match="compressed"):
        read_archive(tmp_path / "bomb")


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_archive(tmp_path / "absent")
    with pytest.raises(InputError, match="not a file"):
        read_archive(tmp_path)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.data())
def test_damage_is_refused_or_harmless(written, data):
    content = bytearray(written.read_bytes())
    start = data.draw(st.integers(0, len(content) - 1))
    content[start : start + data.draw(st.sampled_from([0, 1, 4, 10**6]))] = data.draw(
        st.binary(max_size=4)
    )
    damaged = written.with_name("damaged")
    damaged.write_bytes(content)
    try:
        loaded = read_archive(damaged)
    except InputError:
        return
    assert_intact(*loaded)
