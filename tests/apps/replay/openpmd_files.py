"""Writes small openPMD files, for tests that need one oddity each."""

import models
import numpy as np

ELECTRON_MC = models.ELECTRON_MASS * models.SPEED_OF_LIGHT


def electrons(count, seed=0):
    """Records by path. An array becomes a dataset, and a number a constant."""
    random = np.random.default_rng(seed)
    records = {"id": np.arange(count, dtype="u8") + 1000 * seed, "mass": models.ELECTRON_MASS}
    for axis in "xyz":
        records[f"position/{axis}"] = random.random(count)
        records[f"momentum/{axis}"] = random.normal(size=count) * ELECTRON_MC
    return records


def without(records, *names):
    return {path: values for path, values in records.items() if not path.startswith(names)}


def write_series(path, steps, attributes=None):
    """`steps` has the records of the species "e", or None for a step with fields alone.

    `attributes` has those of the species, under ".", and of its records and components.
    """
    import h5py

    path.parent.mkdir(exist_ok=True)
    with h5py.File(path, "w") as file:
        file.attrs.update(openPMD="1.1.0", basePath="/data/%T/", particlesPath="particles/")
        for step, records in steps.items():
            if records is None:
                file[f"data/{step}/fields/rho"] = np.zeros((2, 2))
                continue
            species = file.create_group(f"data/{step}/particles/e")
            for name, values in records.items():
                if np.isscalar(values):
                    shape = records["id"].shape
                    species.create_group(name).attrs.update(value=values, shape=shape)
                else:
                    species.create_dataset(name, data=values, fletcher32=values.size > 0)
            for name, values in (attributes or {}).items():
                species[name].attrs.update(values)
    return path
