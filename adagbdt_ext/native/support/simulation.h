// Many threads played on one core, to show how well the work would spread over a larger machine.
//
// Each thread of a parallel region has a clock, which runs while the thread does. At each point where threads
// could meet, the one whose clock is earliest goes on. So the real code makes its real choices, from the
// measured durations of its tasks. Memory bandwidth, and cache lines that move between cores, are ignored.
#pragma once

#include <functional>

namespace adagbdt::simulation {

// Whether parallel regions are simulated. It holds for the whole process, which may then train only one model
// at a time.
inline bool active = false;

// By how much all simulated regions so far took longer than on their simulated threads.
inline double seconds_saved = 0;

// Runs body(thread), which must not throw, on each simulated thread.
void run(int threads, const std::function<void(int)>& body);

// Lets other threads go on until `ready` holds and none has an earlier clock.
void wait_until(const std::function<bool()>& ready);

// To be called before touching what threads share.
inline void take_turn() {
  if (active) wait_until([] { return true; });
}

}  // namespace adagbdt::simulation
