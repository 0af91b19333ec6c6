// Measures how much memory a benchmark takes, on Linux.

#ifndef NIR_UTILS_BENCHMARKS_PEAKMEMORY_H
#define NIR_UTILS_BENCHMARKS_PEAKMEMORY_H

#include <fstream>
#include <malloc.h>
#include <string>

namespace nir {

/// The most that has been resident, in bytes.
inline double peakMemory() {
  std::ifstream Status("/proc/self/status");
  double Kibibytes = 0;
  for (std::string Key; Status >> Key && Key != "VmHWM:";)
    continue;
  Status >> Kibibytes;
  return Kibibytes * 1024;
}

inline void forgetPeakMemory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
}

} // namespace nir

#endif // NIR_UTILS_BENCHMARKS_PEAKMEMORY_H
