// The direct route and the route through nodes deliver the same records.
#include <algorithm>

#include "tests/model/mpi_main.h"

namespace riffle::model {
namespace {

TEST(Routes, GiveIdenticalResults) {
  const SharedScratch scratch;
  const RecordType type{RIFFLE_F32, RIFFLE_U64, true, 200};
  const Recipe recipe{Keys::drifting, 60000, 1};
  for (const std::string placement : {"pointer", "inline", "hybrid"}) {
    const Records records(type, recipe, 0, rank_in() == 0 ? recipe.count : 0);
    std::vector<uint32_t> direct;
    for (const std::string route :
         {"route=direct", "ranks_per_node=1", "ranks_per_node=4", "ranks_per_node=5"}) {
      const std::string settings = (route + " if_exists=overwrite placement=").append(placement);
      SCOPED_TRACE(settings);
      Job(scratch.dataset(), type, settings).write(0, recipe, Shares::uneven);
      on_root([&] {
        check_dataset(scratch.dataset(), type, {{0, recipe}});
        const Reader reader(scratch.dataset());
        EXPECT_EQ(text_in(reader.step_info(0), "route"), direct.empty() ? "direct" : "node");
        // Equal keys may come in another order.
        std::vector<uint32_t> serials = serials_of(reader.query(0).get(), records);
        std::sort(serials.begin(), serials.end(), [&](uint32_t a, uint32_t b) {
          return std::pair(records.key(a), a) < std::pair(records.key(b), b);
        });
        if (direct.empty()) direct = serials;
        EXPECT_TRUE(serials == direct);
      });
    }
  }
}

}  // namespace
}  // namespace riffle::model
