"""NPY, NPZ and HDF5 files."""

from __future__ import annotations

import zipfile
from typing import Any

import numpy as np

from bjax.errors import InputError
from bjax.reading.formats.contents import Contents, check_size
from bjax.reading.formats.variables import from_variables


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
        for name, node in hdf5_nodes(path, file).items():
            if isinstance(node, h5py.Dataset):
                variables[name] = node[()]
            variables |= {f"{name}/{key}": value for key, value in node.attrs.items()}
    return from_variables(variables)


def hdf5_nodes(path: str, file: Any) -> dict[str, Any]:
    """The groups and data sets that are stored in the file itself, once their size is checked."""
    nodes: dict[str, Any] = {}
    file.visititems(nodes.__setitem__)
    datasets = [node for node in nodes.values() if hasattr(node, "dtype") and node.shape]
    if any(dataset.external or dataset.is_virtual for dataset in datasets):
        raise InputError("its data lie in other files; save them in one file")
    check_size(path, sum(dataset.nbytes for dataset in datasets))
    return nodes
