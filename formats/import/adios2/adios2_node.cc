#include "formats/import/adios2/adios2_node.h"

#include <algorithm>
#include <map>

#include "formats/import/adios2/adios2_tree.h"
#include "formats/import/common/conversion.h"

namespace riffle::importing {
namespace {

// Blocks need not cover a variable, and ADIOS2 does not say when they do not. So values start as
// this, which is rare in every type: as a float of either size, it is a NaN that nothing computes.
constexpr uint64_t kBlank = 0x7ff9'a5c3'7ff9'a5c3;

class Adios2Node final : public TreeNode::Backend {
 public:
  Adios2Node(std::shared_ptr<Adios2Tree> tree, std::string path)
      : tree_(std::move(tree)), path_(std::move(path)), name_(tree_->variable_of(path_)) {
    if (!tree_->exists(path_)) fail(RIFFLE_DAMAGED, where(), " does not exist");
    if (name_) variable_ = tree_->engine().variable(*name_);
  }

  bool exists(const std::string& path) const override { return tree_->exists(path); }
  std::shared_ptr<const Backend> open(const std::string& path) const override {
    return std::make_shared<Adios2Node>(tree_, path);
  }
  std::vector<std::string> children() const override { return tree_->children(path_); }
  bool is_dataset() const override { return name_.has_value(); }
  std::vector<std::string> attribute_names() const override {
    return tree_->attribute_names(path_);
  }
  std::optional<Attribute> attribute(const std::string& name) const override {
    return tree_->attribute(path_, name);
  }
  std::vector<uint64_t> shape() const override { return variable_.shapes.back(); }
  riffle_type value_type() const override {
    return is_numeric(variable_.type) ? variable_.type : 0;
  }
  void expect_rows(Interval rows) const override { tree_->expect_rows(rows); }

  void read(Interval rows, size_t column, riffle_type as, void* to) const override {
    Window& window = windows_[column];
    if (rows.begin < window.rows.begin || rows.end > window.rows.end) {
      fill(window, {rows.begin, tree_->read_ahead(rows)}, column);
    }
    const size_t size = type_size(variable_.type);
    const std::byte* from = window.values.data() + (rows.begin - window.rows.begin) * size;
    if (as == variable_.type) {
      std::memcpy(to, from, rows.size() * size);
    } else {
      convert(variable_.type, from, size, rows.size(), as, static_cast<std::byte*>(to));
    }
  }

 private:
  struct Window {
    Interval rows;
    std::vector<std::byte> values;
  };

  std::string where() const { return concat(tree_->engine().directory().path, ":", path_); }

  void fill(Window& window, Interval rows, size_t column) const {
    window.rows = {};
    visit_numeric(variable_.type, [&]<typename T>(T) {
      read_over<T>(kBlank, rows, column, window.values);
      std::vector<std::byte> again;
      for (size_t at = 0; at < window.values.size(); at += sizeof(T)) {
        if (std::memcmp(&window.values[at], &kBlank, sizeof(T)) != 0) continue;
        // If that is what was written, it also takes the place of another blank.
        if (again.empty()) read_over<T>(0, rows, column, again);
        if (std::memcmp(&again[at], &kBlank, sizeof(T)) == 0) continue;
        fail(RIFFLE_DAMAGED, where(), " is unfinished: row ", rows.begin + at / sizeof(T),
             " was never written");
      }
    });
    window.rows = rows;
  }

  template <typename T>
  void read_over(uint64_t blank, Interval rows, size_t column,
                 std::vector<std::byte>& values) const {
    values.resize(rows.size() * sizeof(T));
    for (size_t at = 0; at < values.size(); at += sizeof(T))
      std::memcpy(&values[at], &blank, sizeof(T));
    // A dataset may be written, and may grow, over several frames. The later values hold.
    for (size_t version = 0; version < variable_.shapes.size(); ++version) {
      const std::vector<uint64_t>& shape = variable_.shapes[version];
      if (shape.empty() || shape.front() <= rows.begin) continue;
      std::vector<size_t> start{rows.begin, column}, count{rows.within(0, shape[0]).size(), 1};
      start.resize(shape.size());
      count.resize(shape.size());
      tree_->engine().read(*name_, version, start, count, values.data());
    }
  }

  std::shared_ptr<Adios2Tree> tree_;
  std::string path_;
  std::optional<std::string> name_;  // of its variable
  Adios2Engine::Variable variable_;
  mutable std::map<size_t, Window> windows_;  // the latest rows of each column
};

}  // namespace

std::optional<TreeNode> Adios2Opener::open(const std::string& path, std::optional<uint64_t> frame) {
  // A tree must not move on while a node still shows it.
  if (latest_.use_count() != 1 || !latest_->can_show(path, frame)) {
    latest_.reset();
    latest_ = std::make_shared<Adios2Tree>(
        path, frame ? Adios2Engine::Mode::kFrameByFrame : Adios2Engine::Mode::kAllFrames);
  }
  if (frame && !latest_->seek(*frame)) return std::nullopt;
  latest_->expect_rows({});
  return TreeNode(std::make_shared<Adios2Node>(latest_, "/"), path);
}

}  // namespace riffle::importing
