"""An installed Riffle, used as another project would use it.

By default the build tree is installed and then moved. scripts/check-install.sh names a finished
installation in RIFFLE_TEST_PREFIX instead. RIFFLE_TEST_PARTS lists what it must have.
"""

import os
import re
import shlex
from pathlib import Path

import pytest

PARTS = os.environ.get("RIFFLE_TEST_PARTS", "read write fortran cli replay shared").split()
CC = os.environ.get("CC") or "cc"
HEADERS = {"core": ["riffle.h"], "read": ["read.h", "arrow.h"], "write": ["write.h"]}


def need(*parts):
    if missing := set(parts) - {*PARTS, "core"}:
        pytest.skip(f"built without: {', '.join(sorted(missing))}")


@pytest.fixture(scope="module")
def prefix(run, build_dir, tmp_path_factory):
    if "RIFFLE_TEST_PREFIX" in os.environ:
        return Path(os.environ["RIFFLE_TEST_PREFIX"])
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libdir(prefix):
    (found,) = [*prefix.glob("lib*/cmake/Riffle"), *prefix.glob("lib/*/cmake/Riffle")]
    return found.parents[1]


@pytest.fixture(scope="module")
def examples(prefix):
    return prefix / "share/doc/riffle/examples"


@pytest.fixture(scope="module")
def pkg_config(run, libdir):
    def flags(*args):
        found = run("pkg-config", *args, env={"PKG_CONFIG_PATH": libdir / "pkgconfig"})
        return shlex.split(found.stdout)

    return flags


@pytest.fixture
def configure(run, prefix, tmp_path):
    def cmake(source, *args, **options):
        mpi = [f"-DMPI_C_COMPILER={mpicc}"] if (mpicc := os.environ.get("MPI_C_COMPILER")) else []
        return run("cmake", "-S", source, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}",
                   *mpi, *args, **options)

    return cmake


@pytest.fixture
def write_and_read(run, mpirun, tmp_path):
    def check(writer, reader):
        dataset = tmp_path / f"{writer.name}.riffle"
        mpirun(2, writer, dataset)
        expected = [f"10206 {i}" for i in range(20000) if i * 7919 % 10007 == 10006]
        assert sorted(run(reader, dataset, "10206:").stdout.splitlines()) == sorted(expected)

    return check


@pytest.mark.parametrize("name", HEADERS)
def test_library_is_versioned_and_exports_just_its_header(name, run, prefix, libdir, pkg_config):
    need(name, "shared")
    library = libdir / f"libriffle_{name}.so"
    (version,) = pkg_config("--modversion", f"riffle-{name}")
    assert library.resolve().name == f"{library.name}.{version}"
    soname = f"{library.name}.{version.split('.')[0]}"
    assert f"soname: [{soname}]" in run("readelf", "-d", library).stdout

    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout.split()
    header = "".join((prefix / "include/riffle" / each).read_text() for each in HEADERS[name])
    assert sorted(symbols) == sorted(re.findall(r"(?m)^RIFFLE_API [^(]*?(riffle_\w+)\(", header))


@pytest.mark.parametrize("name, header", [(name, h) for name in HEADERS for h in HEADERS[name]])
def test_header_stands_alone_as_c99(name, header, run, pkg_config):
    need(name)
    (version,) = pkg_config("--modversion", f"riffle-{name}")
    code = f"""#include <riffle/{header}>
        #if RIFFLE_VERSION_MAJOR * 10000 + RIFFLE_VERSION_MINOR * 100 + RIFFLE_VERSION_PATCH != \\
            {sum(int(n) * 100**(2 - i) for i, n in enumerate(version.split(".")))}
        #error the header and the package disagree about the version
        #endif
    \n"""
    flags = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Wstrict-prototypes", "-Werror"]
    run(CC, *flags, *pkg_config("--cflags", f"riffle-{name}"), "-fsyntax-only", "-xc", "-",
        input=code)


def test_vpic_header_compiles_in_a_deck_and_nowhere_else(run, pkg_config, source_dir):
    need("write")
    compiler = [os.environ.get("CXX") or "c++", "-std=c++11", "-fsyntax-only",
                *pkg_config("--cflags", "riffle-write")]
    run(*compiler, "-I", source_dir, source_dir / "tests/bindings/vpic/deck.cc")
    alone = run(*compiler, "-E", "-xc++", "-", input="#include <riffle/vpic.h>\n", status=1)
    assert "belongs in a VPIC input deck" in alone.stderr


def test_nothing_points_back_to_the_source_or_build_tree(run, prefix, libdir, source_dir):
    # scripts/portability.sh keeps its dependencies there.
    back = re.compile(re.escape(str(source_dir)) + "(?!/build-portability/conda/)")
    for file in [*libdir.glob("cmake/Riffle/*"), *libdir.glob("pkgconfig/riffle-*")]:
        assert not back.search(file.read_text()), file
    for binary in [*prefix.glob("bin/riffle*"), *libdir.glob("libriffle_*.so")]:
        assert not back.search(run("readelf", "-d", binary).stdout), binary


def test_moved_programs_replay_and_query(run, mpirun, prefix, tmp_path, pkg_config):
    need("cli", "replay")
    riffle, replay, dataset = prefix / "bin/riffle", prefix / "bin/riffle-replay", tmp_path / "d"
    mpirun(2, replay, "--synthetic", "vpic", "--records", 5000, "--steps", 2, "-o", dataset)
    assert run(riffle, "query", dataset, "--count").stdout == "10000\n"
    assert len(run(riffle, "query", dataset, "--step", "last").stdout.splitlines()) == 5001
    assert "libmpi" not in run("ldd", riffle).stdout
    (version,) = pkg_config("--modversion", "riffle-core")
    assert version in run(riffle, "--version").stdout
    assert version in mpirun(1, replay, "--version").stdout
    mpirun(2, prefix / "bin/riffle-compact", dataset, "-o", tmp_path / "sorted")
    assert run(riffle, "query", tmp_path / "sorted", "--count").stdout == "10000\n"


def test_examples_link_by_cmake(configure, run, examples, tmp_path, write_and_read):
    need("write")
    writers = ["write_particles"] + ["write_particles_fortran"] * ("fortran" in PARTS)
    configure(examples)
    run("cmake", "--build", tmp_path / "build", "--target", "read_particles", *writers)
    programs = tmp_path / "build/examples"
    for writer in writers:
        write_and_read(programs / writer, programs / "read_particles")


@pytest.mark.parametrize("compiler, source, name", [
    (CC, "write_particles.c", "write"),
    ("mpifort", "write_particles.f90", "fortran"),
])
def test_examples_link_by_pkg_config(compiler, source, name, run, examples, libdir, pkg_config,
                                     tmp_path, write_and_read):
    need(name)

    def link(compiler, source, name):
        flags = pkg_config("--cflags", "--libs", f"riffle-{name}")
        run(compiler, examples / source, "-o", tmp_path / name, *flags, f"-Wl,-rpath,{libdir}")
        return tmp_path / name

    write_and_read(link(compiler, source, name), link(CC, "read_particles.c", "read"))


def write_project(folder, language, components, rest=""):
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(User {language})\n"
        f"find_package(Riffle 1.0 REQUIRED COMPONENTS {components})\n{rest}"
    )


def test_a_reader_needs_no_mpi(configure, run, examples, tmp_path):
    write_project(tmp_path, "C", "read", f"""add_executable(reader {examples}/read_particles.c)
        target_link_libraries(reader Riffle::read)""")
    configure(tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON")
    run("cmake", "--build", tmp_path / "build")
    assert "libmpi" not in run("ldd", tmp_path / "build/reader").stdout
    assert "absent" in run(tmp_path / "build/reader", tmp_path / "absent", ":", status=1).stderr


@pytest.mark.parametrize("language, source, name", [
    ("CXX", "write_particles.c", "write"),
    ("Fortran", "write_particles.f90", "fortran"),
])
def test_a_project_without_c_can_write(language, source, name, configure, run, mpirun, examples,
                                       tmp_path):
    need(name)
    write_project(tmp_path, language, name, f"""add_executable(writer {examples / source})
        set_source_files_properties({examples / source} PROPERTIES LANGUAGE {language})
        target_link_libraries(writer Riffle::{name})""")
    configure(tmp_path)
    run("cmake", "--build", tmp_path / "build")
    mpirun(1, tmp_path / "build/writer", tmp_path / "run.riffle")
    assert any((tmp_path / "run.riffle").iterdir())


@pytest.mark.parametrize("component, cause", [
    ("write", "MPI for C was not found" if "write" in PARTS else "built without it"),
    ("raed", "the components are read, write and fortran"),
])
def test_a_missing_component_is_explained(component, cause, configure, tmp_path):
    write_project(tmp_path, "C", component)
    result = configure(tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON", status=1)
    assert cause in " ".join(result.stderr.split())
