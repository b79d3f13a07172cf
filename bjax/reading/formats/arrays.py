"""NPY, NPZ and HDF5 files."""

from __future__ import annotations

import zipfile
from typing import Any

import numpy as np

from bjax.errors import InputError
from bjax.reading.formats.contents import Contents, check_size
from bjax.reading.formats.variables import from_variables


def read_npy(path: str) -> Contents:
    """One array, or the fields of a structured one."""
    with open(path, "rb") as file:
        return from_variables({"": np.lib.format.read_array(file, allow_pickle=False)})


def read_npz(path: str) -> Contents:
    """Its arrays, but for pickled ones."""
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
    """The archive, once its unpacked size is checked."""
    archive = zipfile.ZipFile(path)
    try:
        check_size(path, sum(entry.file_size for entry in archive.infolist()))
    except InputError:
        archive.close()
        raise
    return archive


def read_hdf5(path: str) -> Contents:
    """Its data sets, and as facts its scalars and attributes."""
    import h5py

    with h5py.File(path, "r") as file:
        variables = dict(file.attrs)
        for name, node in hdf5_nodes(path, file).items():
            if isinstance(node, h5py.Dataset):
                variables[name] = _unpacked(node[()], node.attrs)
            variables |= {f"{name}/{key}": value for key, value in node.attrs.items()}
    return from_variables(variables)


def _unpacked(values: Any, attributes: Any) -> Any:
    """By the CF convention, which netCDF and many loggers follow."""
    if "scale_factor" not in attributes and "add_offset" not in attributes:
        return values
    scaled = values * np.float64(attributes.get("scale_factor", 1)) + attributes.get(
        "add_offset", 0
    )
    return np.where(values == attributes.get("_FillValue", np.nan), np.nan, scaled)


def hdf5_nodes(path: str, file: Any) -> dict[str, Any]:
    """The groups and data sets that are stored in the file itself, once their size is checked."""
    nodes: dict[str, Any] = {}
    file.visititems(nodes.__setitem__)
    datasets = [node for node in nodes.values() if hasattr(node, "dtype") and node.shape]
    if any(dataset.external or dataset.is_virtual for dataset in datasets):
        raise InputError("its data lie in other files; save them in one file")
    check_size(path, sum(dataset.nbytes for dataset in datasets))
    return nodes
