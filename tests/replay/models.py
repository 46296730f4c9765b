"""What each input holds, decoded with NumPy and h5py alone: {step: {field: array}}."""

import gzip
import struct
from collections import defaultdict

import numpy as np

SPEED_OF_LIGHT = 299792458.0


def kinetic_energy(*u):
    squared = sum(np.square(component, dtype="f8") for component in u)
    return squared / (1 + np.sqrt(1 + squared))


def joined(parts_by_step):
    return {
        step: {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        for step, parts in parts_by_step.items()
    }


def vpic(folder):
    layout = [("offset", "<f4", 3), ("voxel", "<i4"), ("u", "<f4", 3), ("w", "<f4")]
    parts = defaultdict(list)
    for path in folder.iterdir():
        data = path.read_bytes()
        step, *cells = struct.unpack_from("<4i", data, 31)
        geometry = struct.unpack_from("<6f", data, 51)
        (count,) = struct.unpack_from("<i", data, 111)
        raw = np.frombuffer(data, layout, count, 115)
        index = np.unravel_index(raw["voxel"], np.add(cells, 2), order="F")
        fields = {"energy": kinetic_energy(*raw["u"].T).astype("f4")}
        for axis, name in enumerate("xyz"):
            in_cells = index[axis] - 1 + (raw["offset"][:, axis].astype("f8") + 1) / 2
            fields[name] = geometry[3 + axis] + in_cells * geometry[axis]
        fields.update(zip(("ux", "uy", "uz"), raw["u"].T), w=raw["w"])
        if arrays := data[115 + 32 * count :]:
            fields["id"] = np.frombuffer(arrays, "<u8", count, 12)
            annotations = np.frombuffer(arrays[28 + 8 * count :], "<f4").reshape(count, 2)
            fields.update(annotation0=annotations[:, 0], annotation1=annotations[:, 1])
        parts[step].append(fields)
    return joined(parts)


def lammps(*paths):
    types = dict.fromkeys(("id", "ID", "type", "ix", "iy", "iz", "i_flag"), "i8")
    types |= dict.fromkeys(("element", "typelabel"), "S8")
    parts = defaultdict(list)
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for frame in data.decode().split("ITEM: TIMESTEP")[1:]:
            title, *rows = frame.split("ITEM: ATOMS")[1].split("ITEM:")[0].splitlines()
            table = np.array([row.split() for row in rows]).reshape(-1, len(title.split()))
            columns = zip(title.split(), table.T)
            fields = {name: values.astype(types.get(name, "f8")) for name, values in columns}
            parts[int(frame.split()[0])].append(fields)
    return joined(parts)


def openpmd_species(group):
    def stored(component):
        if "value" in component.attrs:
            return np.full(component.attrs["shape"], np.ravel(component.attrs["value"])[0])
        return component[()]

    def in_si(record, component):
        values = stored(component).astype("f8") * np.ravel(component.attrs["unitSI"])[0]
        attributes = group[record].attrs
        if record != "weighting" and attributes.get("macroWeighted", 0):
            values /= stored(group["weighting"]).astype("f8") ** attributes["weightingPower"]
        return values

    fields = {}
    for record in set(group) - {"particlePatches", "positionOffset", "id"}:
        node = group[record]
        if "unitSI" in node.attrs:
            fields["time_" if record == "time" else record] = in_si(record, node)
            continue
        prefix = {"position": "", "momentum": "p"}.get(record, record + "_")
        fields.update({prefix + axis: in_si(record, node[axis]) for axis in node})
    for axis, component in group.get("positionOffset", {}).items():
        fields[axis] += in_si("positionOffset", component)
    if "id" in group:
        fields["id"] = group["id"][()].astype("u8")
    if "mass" in fields:
        mc = fields["mass"] * SPEED_OF_LIGHT
        fields["energy"] = kinetic_energy(*(fields["p" + axis] / mc for axis in "xyz"))
    return fields


def openpmd(paths, species):
    import h5py

    steps = {}
    for path in paths:
        with h5py.File(path) as file, np.errstate(invalid="ignore"):
            for name, iteration in file["data"].items():
                steps[int(name)] = openpmd_species(iteration[f"particles/{species}"])
    return steps
