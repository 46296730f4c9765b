#include "formats/import/common/team.h"

namespace riffle::importing {
namespace {

// An error that all ranks have already heard of.
struct AgreedError : Error {
  using Error::Error;
};

}  // namespace

Team::Team() : all_gather_([](const std::string& mine) { return std::vector{mine}; }) {}

void Team::agree(const std::function<void()>& work) const {
  try {
    work();
  } catch (const AgreedError&) {
    throw;
  } catch (...) {
    std::string message;
    const riffle_status status =
        catch_all([] { throw; }, [&](riffle_status, const char* text) { message = text; });
    exchange(status, message);
  }
  exchange(RIFFLE_OK, {});
}

std::vector<std::string> Team::exchange(riffle_status status, const std::string& bytes) const {
  std::vector<std::string> all = all_gather_(bytes + static_cast<char>(status));
  for (std::string& theirs : all) {
    const riffle_status their_status = static_cast<unsigned char>(theirs.back());
    theirs.pop_back();
    if (their_status != RIFFLE_OK) throw AgreedError(their_status, theirs);
  }
  return all;
}

}  // namespace riffle::importing
