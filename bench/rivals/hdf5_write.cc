// Parallel HDF5: one shared file a step, with one contiguous dataset that each rank writes its own
// stretch of, through MPI-IO.
#include <hdf5.h>
#include <mpi.h>

#include "bench/write/contender.h"

namespace riffle::bench {
namespace {

// HDF5 has printed the cause by then.
template <typename Result>
Result h5(Result result) {
  if (result < 0) fail(RIFFLE_IO_ERROR, "a call of HDF5 failed");
  return result;
}

class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(h5(id)) {}
  Hdf5Id(const Hdf5Id&) = delete;
  Hdf5Id& operator=(const Hdf5Id&) = delete;
  ~Hdf5Id() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

class Hdf5Writer : public WriteContender {
 public:
  explicit Hdf5Writer(const WriteSetting& setting)
      : WriteContender(setting),
        access_(H5Pcreate(H5P_FILE_ACCESS)),
        record_(H5Tcreate(H5T_OPAQUE, schema().record_size())) {
    h5(H5Pset_fapl_mpio(access_, MPI_COMM_WORLD, MPI_INFO_NULL));
    h5(H5Pset_alignment(access_, kMiB, kMiB));
    h5(H5Pset_coll_metadata_write(access_, true));
    h5(H5Pset_libver_bounds(access_, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST));
  }

  void begin_step(int64_t step, size_t count) override {
    uint64_t through = count, total = count;
    MPI_Scan(MPI_IN_PLACE, &through, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    first_ = next_ = through - count;
    path_ = setting_.part(step, 0);
    file_.emplace(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access_));
    const Hdf5Id creation(H5Pcreate(H5P_DATASET_CREATE));
    h5(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    dataset_.emplace(H5Dcreate2(*file_, "records", record_, Hdf5Id(space_of(total)), H5P_DEFAULT,
                                creation, H5P_DEFAULT));
  }

  void append(size_t first, size_t count) override {
    h5(H5Dwrite(*dataset_, record_, Hdf5Id(space_of(count)), Hdf5Id(select(next_, count)),
                H5P_DEFAULT, trace().record(first)));
    next_ += count;
  }

  void end_step() override {
    close();
    sync_path(path_);
    sync_path(setting_.path);
  }

  Digest read_back(int64_t /*step*/) override {
    file_.emplace(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access_));
    dataset_.emplace(H5Dopen2(*file_, "records", H5P_DEFAULT));
    const size_t size = schema().record_size();
    Buffer buffer(kMiB);
    Digest digest;
    while (const size_t count = std::min<size_t>(kMiB / size, next_ - first_ - digest.rows)) {
      h5(H5Dread(*dataset_, record_, Hdf5Id(space_of(count)),
                 Hdf5Id(select(first_ + digest.rows, count)), H5P_DEFAULT, buffer.data()));
      digest.add_records(schema(), {buffer.data(), count * size});
    }
    close();
    return digest;
  }

  void describe(Sample& sample) const override { sample.label("version", H5_PACKAGE_VERSION); }

 private:
  static hid_t space_of(hsize_t count) { return H5Screate_simple(1, &count, nullptr); }

  hid_t select(hsize_t first, hsize_t count) const {
    const hid_t space = h5(H5Dget_space(*dataset_));
    h5(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
    return space;
  }

  void close() {
    dataset_.reset();
    file_.reset();
  }

  Hdf5Id access_;
  Hdf5Id record_;
  std::optional<Hdf5Id> file_;
  std::optional<Hdf5Id> dataset_;
  std::string path_;
  hsize_t first_ = 0;
  hsize_t next_ = 0;
};

}  // namespace

WriteRoster write_roster() {
  WriteRoster roster;
  roster.add<Hdf5Writer>("hdf5");
  return roster;
}

}  // namespace riffle::bench
