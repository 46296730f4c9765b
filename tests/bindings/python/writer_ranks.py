"""The programs that test_writer_ranks.py runs on several ranks: writer_ranks.py PROGRAM FOLDER."""

import itertools
import os
import pickle
import signal
import sys
import threading
import time
from pathlib import Path

import numpy as np
from particles import RECORD, make_step

import riffle

RANKS = 3
FIELDS = {"energy": "f4", "id": "u8"}
# Where `two_species` can be made to raise, in the order that it comes by.
PLACES = ["opened a", "opened b", "in a", "between", "in outer", "in inner", "after inner", "end"]
# A rank's append then needs all others, wherever they wait.
NEEDY = {"placement": "inline", "stall": float("inf"), "memory": "4MiB"}


def share(step, rank):
    """The records of one rank. Rank 1 has none in step 0."""
    count = 0 if (step, rank) == (0, 1) else 20_000
    records = make_step(np.random.default_rng([step, rank]), count)
    records["id"] -= np.uint64(rank * 10**6)
    return records


def few(step, rank, count=4):
    ids = np.arange(count, dtype="u8") + rank * count
    return {"energy": (ids + step).astype("f4"), "id": ids}


def outcome(program, *args):
    try:
        return program(*args)
    except BaseException as error:
        return type(error).__name__, str(error)


def every_form(path):
    units, facts = {"x": "m"}, []
    with riffle.create(path, RECORD, key="energy", id="id", units=units, **NEEDY) as writer:
        for number in range(3):
            records = share(number, rank)
            with writer.step(number, time=number / 4, asynchronous=number == 1) as step:
                if number == 0:
                    step.append(records)
                elif number == 1:
                    step.append({name: records[name][::-1] for name in reversed(RECORD.names)})
                else:
                    for part in np.array_split(records, rank + 1):
                        step.append(part[list(RECORD.names[1:])], energy=part["energy"].copy())
            facts.append(step.info and step.info["records"])
    return facts


def two_species(path, place, culprit):
    def pass_by(here):
        if (here, rank) == (place, culprit):
            raise ValueError(f"boom {place}")

    with riffle.create(f"{path}.a", FIELDS, key="energy", **NEEDY) as a:
        pass_by("opened a")
        with riffle.create(f"{path}.b", FIELDS, key="energy", comm=twin, asynchronous=True) as b:
            pass_by("opened b")
            with a.step(0) as step:
                pass_by("in a")
                step.append(few(0, rank, 100_000 if place == "in a" else 4))
            pass_by("between")
            with a.step(1) as outer:
                outer.append(few(1, rank))
                pass_by("in outer")
                with b.step(1) as inner:
                    inner.append(few(1, rank))
                    pass_by("in inner")
                pass_by("after inner")
            pass_by("end")


def going_on(path):
    """Rank 1 spoils each odd step in another way, and all go on."""

    def swallowed(step):
        with np.testing.assert_raises(TypeError):
            step.append(energy=np.zeros(1), id=0)

    def interrupted(step):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(60)

    spoilers = {1: lambda step: step.append(energy=[1]), 3: swallowed, 5: interrupted}
    spoilers[7] = lambda step: sys.exit(0)

    def write(number):
        with writer.step("nine" if (number, rank) == (9, 1) else number) as step:
            step.append(few(number, rank))
            if rank == 1 and number in spoilers:
                spoilers[number](step)

    with riffle.create(path, FIELDS, key="energy", asynchronous=True, steps_per_commit=3) as writer:
        return [outcome(write, number) for number in range(11)]


def interrupted_while_waiting(path):
    """Rank 0 gets Ctrl-C inside a collective call. The thread that sends it needs the GIL."""

    def interrupt():
        os.kill(os.getpid(), signal.SIGINT)
        Path(f"{path}.sent").touch()

    with riffle.create(path, FIELDS, key="energy") as writer:
        if rank == 0:
            threading.Timer(0.05, interrupt).start()
        while rank != 0 and not os.path.exists(f"{path}.sent"):
            time.sleep(0.01)
        with writer.step(0) as step:
            step.append(few(0, rank))


def wrong_create(path, **wrong):
    riffle.create(path, **{"fields": FIELDS, "key": "energy", **(wrong if rank == 2 else {})})


def different_calls(path):
    with riffle.create(f"{path}.a", FIELDS, key="energy") as a:
        with riffle.create(f"{path}.b", FIELDS, key="energy") as b:
            with (a if rank == 0 else b).step(0):
                pass


def halves(path):
    half = world.Split(min(rank, 1))
    with riffle.create(f"{path}.{min(rank, 1)}", FIELDS, key="energy", comm=half) as writer:
        half.Free()
        with writer.step(0) as step:
            step.append(few(0, rank))


def wrong_step_attribute(path):
    with riffle.create(path, FIELDS, key="energy") as writer:
        with writer.step(0, attributes={"": 1} if rank == 0 else None):
            Path(f"{path}.entered").touch()


def in_a_handler(path):
    """Ranks 0 and 1 work in an `except` clause, as after looking for a checkpoint in vain."""

    def in_handler(work):
        if rank == 2:
            return work()
        try:
            raise FileNotFoundError("no checkpoint")
        except FileNotFoundError:
            return work()

    def write():
        with writer.step(0) as step:
            step.append(few(0, rank))
        writer.close()

    in_handler(lambda: riffle.create(f"{path}.empty", FIELDS, key="energy").close())
    writer = riffle.create(path, FIELDS, key="energy")
    in_handler(write)


def closed_by_a_handler(path):
    writer = riffle.create(path, FIELDS, key="energy")
    try:
        if rank == 1:
            raise ValueError("boom")
        with writer.step(0):
            pass
    finally:
        writer.close()


def all_that_return(folder):
    programs = [every_form, going_on, interrupted_while_waiting, different_calls, halves]
    programs += [wrong_step_attribute, closed_by_a_handler, in_a_handler]
    outcomes = {each.__name__: outcome(each, folder / each.__name__) for each in programs}
    for place, culprit in itertools.product(PLACES, (0, 2)):
        path = folder / f"{place}{culprit}"
        outcomes[place, culprit] = outcome(two_species, path, place, culprit)
    for name, wrong in {
        "type": {"fields": {"energy": "c8"}},
        "attribute": {"attributes": {"": 1}},
        "schema": {"fields": {"energy": "f8", "id": "u8"}},
    }.items():
        outcomes[name] = outcome(lambda: wrong_create(folder / name, **wrong))
    (folder / f"outcomes{rank}").write_bytes(pickle.dumps(outcomes))


def left_open(folder):
    writers = [
        riffle.create(folder / name, FIELDS, key="energy", asynchronous=True, steps_per_commit=9)
        for name in "ab"
    ]
    for writer in writers:
        with writer.step(0) as step:
            step.append(few(0, rank))
    return writers


def finalized(folder):
    left_open(folder)
    MPI.Finalize()


def uncaught(folder):
    a, _ = left_open(folder)
    if rank == 1:
        raise ValueError("boom")
    with a.step(1) as step:
        step.append(few(1, rank))


def peers_elsewhere(folder):
    with riffle.create(folder / "a", FIELDS, key="energy", abort_after=0.2) as writer:
        with writer.step(0) as step:
            step.append(few(0, rank))
        if rank == 1:
            raise ValueError("boom")
        world.Barrier()


if __name__ == "__main__":
    from mpi4py import MPI

    signal.signal(signal.SIGINT, signal.default_int_handler)
    world = MPI.COMM_WORLD
    rank, twin = world.rank, world.Dup()
    globals()[sys.argv[1]](Path(sys.argv[2]))
