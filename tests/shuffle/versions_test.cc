// Datasets of an earlier format go on growing, and parts of a later one are kept or refused.
#include "formats/dataset/dataset_directory.h"
#include "tests/golden/goldens.h"
#include "tests/model/job.h"
#include "tests/model/mpi_main.h"

namespace riffle::model {
namespace {

class Versions : public testing::Test {
 protected:
  Versions() {
    on_root([&] { copy_tree(golden_.path(RIFFLE_GOLDEN_FOLDER), path_); });
  }

  void append(int64_t step, const std::string& more = "") {
    golden_.contents[step] = {Keys::drifting, 5000, 9};
    Job(path_, golden_.type, "if_exists=append " + more).write(step, golden_.contents[step]);
  }

  void add_part(Need need) {
    on_root([&] {
      Catalog catalog = directory_.read_catalog();
      catalog.parts.add("from the future", need, bytes_of(std::string_view("data")));
      const Buffer file = catalog.encode();
      write_file(directory_.catalog_path(), std::string(file.begin(), file.end()));
    });
  }

  Golden golden_ = goldens().at(2);
  SharedScratch scratch_;
  std::string path_ = scratch_.dataset();
  std::unique_ptr<FileSystem> files_ = posix_file_system();
  DatasetDirectory directory_{*files_, path_};
};

TEST_F(Versions, FormatOneStaysSoUntilItGainsAStep) {
  Job(path_, golden_.type, "if_exists=append").close();
  golden_.contents.erase(20);
  on_root([&] {
    must(riffle_drop(path_.c_str(), "20", nullptr));
    must(riffle_rebuild_catalog(path_.c_str(), nullptr));
    EXPECT_EQ(directory_.read_catalog().version, 1U);
  });
  append(30);
  append(40, "layout=columns weight=flag");
  on_root([&] {
    check_dataset(path_, golden_.type, golden_.contents);
    EXPECT_EQ(directory_.read_catalog().version, 2U);
    EXPECT_EQ(Reader(path_).fact(10, "format_version"), 1U);
    EXPECT_EQ(Reader(path_).fact(30, "format_version"), 2U);
    files_->remove(directory_.catalog_path());
    must(riffle_rebuild_catalog(path_.c_str(), nullptr));
    EXPECT_EQ(directory_.read_catalog().version, 2U);
    const std::string copy = scratch_.file("copy");
    must(riffle_compact(path_.c_str(), nullptr, copy.c_str(), nullptr, nullptr, nullptr));
    check_dataset(copy, golden_.type, golden_.contents);
  });
}

TEST_F(Versions, AnUnknownOptionalPartSurvivesEveryEdit) {
  append(30);
  add_part(Need::optional);
  append(40);
  on_root([&] {
    check_dataset(path_, golden_.type, golden_.contents);
    must(riffle_drop(path_.c_str(), "30", nullptr));
    must(riffle_rebuild_catalog(path_.c_str(), nullptr));
    EXPECT_EQ(directory_.read_catalog().parts.take("from the future"),
              (Buffer{'d', 'a', 't', 'a'}));
  });
}

TEST_F(Versions, AnUnknownRequiredPartIsRefused) {
  append(30);
  add_part(Need::required);
  const std::string before = read_file(directory_.catalog_path());
  EXPECT_EQ(outcome_of([&] { append(40); }).status, RIFFLE_NEWER_FORMAT);
  EXPECT_TRUE(outcome_of([&] { const Reader reader(path_); }).says("from the future"));
  EXPECT_EQ(read_file(directory_.catalog_path()), before);
}

}  // namespace
}  // namespace riffle::model
