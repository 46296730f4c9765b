#pragma once

namespace riffle::model {

// Long sweeps try one case in this many, so that they stay quick under a sanitizer.
#if defined(__SANITIZE_THREAD__)
inline constexpr int kThinning = 11;
#elif defined(__SANITIZE_ADDRESS__)
inline constexpr int kThinning = 7;
#else
inline constexpr int kThinning = 1;
#endif

}  // namespace riffle::model
