"""NPY, NPZ, HDF5 and MAT files."""

from __future__ import annotations

import os
import struct
import zipfile
import zlib
from typing import Any

import numpy as np

from bjax.errors import InputError
from bjax.recordings.formats.contents import Contents, check_size
from bjax.recordings.formats.variables import from_variables

_MAT_HEADER_BYTES = 128
_MAT_COMPRESSED = 15


def read_npy(path: str) -> Contents:
    with open(path, "rb") as file:
        return from_variables({"": np.lib.format.read_array(file, allow_pickle=False)})


def read_npz(path: str) -> Contents:
    variables, skipped = {}, []
    with open_zip(path) as archive:
        for member in archive.namelist():
            name = member.removesuffix(".npy")
            with archive.open(member) as file:
                try:
                    variables[name] = np.lib.format.read_array(file, allow_pickle=False)
                except ValueError as error:
                    if "allow_pickle" not in str(error):
                        raise
                    skipped.append(f"{name!r} holds Python objects, which are never loaded")
    contents = from_variables(variables)
    contents.warnings += skipped
    return contents


def open_zip(path: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(path)
    try:
        check_size(path, sum(entry.file_size for entry in archive.infolist()))
    except InputError:
        archive.close()
        raise
    return archive


def read_hdf5(path: str) -> Contents:
    import h5py

    with h5py.File(path, "r") as file:
        variables = dict(file.attrs)
        for name, node in _hdf5_nodes(path, file).items():
            if isinstance(node, h5py.Dataset):
                variables[name] = node[()]
            variables |= {f"{name}/{key}": value for key, value in node.attrs.items()}
    return from_variables(variables)


def _hdf5_nodes(path: str, file: Any) -> dict[str, Any]:
    """The groups and data sets that are stored in the file itself, once their size is checked."""
    nodes: dict[str, Any] = {}
    file.visititems(nodes.__setitem__)
    datasets = [node for node in nodes.values() if hasattr(node, "dtype") and node.shape]
    if any(dataset.external or dataset.is_virtual for dataset in datasets):
        raise InputError("its data lie in other files; save them in one file")
    check_size(path, sum(dataset.nbytes for dataset in datasets))
    return nodes


def read_mat(path: str) -> Contents:
    import pymatreader
    from scipy.io.matlab import matfile_version

    version, _ = matfile_version(path)
    if version == 1:
        check_size(path, _unpacked_mat5_bytes(path))
    elif version == 2:
        import h5py

        with h5py.File(path, "r") as file:
            _hdf5_nodes(path, file)
    variables = pymatreader.read_mat(path)
    contents = from_variables({k: v for k, v in variables.items() if not k.startswith(("__", "#"))})
    if variables.keys() & {"__function_workspace__", "#subsystem#"}:
        contents.warnings.append("MATLAB objects such as tables cannot be read; save plain arrays")
    return contents


def _unpacked_mat5_bytes(path: str) -> int:
    """Each variable starts with a tag of type and length; a packed one holds another such tag."""
    total = 0
    with open(path, "rb") as file:
        tag = struct.Struct("<II" if file.read(_MAT_HEADER_BYTES).endswith(b"IM") else ">II")
        while len(head := file.read(tag.size)) == tag.size:
            kind, length = tag.unpack(head)
            end = file.tell() + length
            if end > os.path.getsize(path):
                raise EOFError("it ends in the middle of a variable")
            if kind == _MAT_COMPRESSED:
                _, length = tag.unpack(zlib.decompressobj().decompress(file.read(1024), tag.size))
            total += length
            file.seek(end)
    return total
