#include "support/parallel.h"

#include <omp.h>

#include <exception>
#include <mutex>
#include <thread>

namespace adagbdt {

void run_region(int threads, const std::function<void(int, int)>& body) {
  std::mutex mutex;
  std::exception_ptr failure;
  const auto guarded = [&](int thread, int team) {
    try {
      body(thread, team);
    } catch (...) {
      const std::lock_guard held(mutex);
      failure = std::current_exception();
    }
  };
  if (simulation::active) {
    simulation::run(threads, [&](int thread) { guarded(thread, threads); });
  } else {
#if defined(__SANITIZE_THREAD__)
    // The sanitizer cannot see OpenMP's barriers, and would take all that follows a region for a race.
    std::vector<std::thread> team;
    for (int thread = 0; thread < threads; ++thread) team.emplace_back(guarded, thread, threads);
    for (std::thread& member : team) member.join();
#else
#pragma omp parallel num_threads(threads)
    guarded(omp_get_thread_num(), omp_get_num_threads());
#endif
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace adagbdt
