from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Riffle(CMakePackage):
    """In-situ partitioning and indexing for the output of MPI simulations."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries instead of static ones")
    variant("mpi", default=True, description="Build the writer")
    variant("fortran", default=False, when="+mpi", description="Build the Fortran module")
    variant("apps", default=True, description="Build riffle, riffle-replay and riffle-compact")
    variant("hdf5", default=True, when="+apps", description="Read and write HDF5 files")
    variant("adios2", default=False, when="+apps", description="Read openPMD in BP4 and BP5")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("boost@1.74:", type="build")
    depends_on("xxhash@0.8:", type="build")
    depends_on("snappy")
    depends_on("mpi@3:", when="+mpi")
    depends_on("cli11@2.1:", type="build", when="+apps")
    depends_on("nlohmann-json@3.10:", type="build", when="+apps")
    depends_on("rapidjson@1.1:", type="build", when="+apps")
    depends_on("zlib-api", when="+apps")
    # A parallel HDF5 would bring MPI into `riffle`.
    depends_on("hdf5@1.10: ~mpi", when="+hdf5")
    depends_on("adios2@2.10:", when="+adios2")

    def cmake_args(self) -> list[str]:
        return [
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("RIFFLE_WITH_MPI", "mpi"),
            self.define_from_variant("RIFFLE_BUILD_APPS", "apps"),
            self.define("RIFFLE_WITH_FORTRAN", self.spec.satisfies("+fortran")),
            self.define("RIFFLE_WITH_HDF5", self.spec.satisfies("+hdf5")),
            self.define("RIFFLE_WITH_ADIOS2", self.spec.satisfies("+adios2")),
            self.define("RIFFLE_WITH_PYTHON", False),
        ]
