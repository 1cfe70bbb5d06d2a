#include "support/crew.h"

#include <chrono>
#include <thread>

namespace adagbdt {
namespace {

// Waits a short while without giving up the core. On a busy machine, a thread that yields it does not
// get it back for milliseconds.
template <typename Ready>
bool spin_until(const Ready& ready) {
  constexpr std::chrono::microseconds kPatience(200);
  constexpr int kTriesPerReading = 64;
  std::chrono::steady_clock::time_point end;
  for (int tries = 1; !ready(); ++tries) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
    if (tries % kTriesPerReading != 0) continue;
    const auto now = std::chrono::steady_clock::now();
    if (tries == kTriesPerReading) end = now + kPatience;
    if (now > end) return false;
  }
  return true;
}

}  // namespace

bool SpinLock::try_lock() {
  simulation::take_turn();
  return !held_.load(std::memory_order_relaxed) && !held_.exchange(true, std::memory_order_acquire);
}

void SpinLock::lock() {
  while (!spin_until([&] { return try_lock(); })) std::this_thread::yield();
}

// Whatever makes `ready` true is followed by wake_sleepers().
template <typename Ready>
void Crew::wait_until(const Ready& ready) {
  if (simulation::active) return simulation::wait_until(std::cref(ready));
  if (spin_until(ready)) return;
  std::unique_lock held(bed_);
  ++sleepers_;
  alarm_.wait(held, ready);
  --sleepers_;
}

void Crew::wake_sleepers() {
  if (sleepers_ == 0) return;
  const std::lock_guard held(bed_);  // a thread that has counted itself is asleep by now
  alarm_.notify_all();
}

// An exception must not unwind a loop that others still work on.
template <typename Body>
void Crew::stop_on_failure(const Body& body) {
  std::exception_ptr failure;
  try {
    return body();
  } catch (...) {
    failure = std::current_exception();
  }
  stop();
  const std::lock_guard held(lock_);
  failure_ = failure;
}

void Crew::run(const std::function<void(int)>& job) {
  open_.reserve(threads_);
  on_all_threads(threads_, [&](int thread, int) {
    while (wait_until([&] { return stopped_ || called_ || seats_free_; }), !stopped_) {
      if (called_ && called_.exchange(false)) {
        stop_on_failure([&] { job(thread); });
      } else {
        help(thread);
      }
    }
  });
  if (failure_) std::rethrow_exception(failure_);
}

void Crew::call() {
  simulation::take_turn();
  called_ = true;
  wake_sleepers();
}

void Crew::stop() {
  simulation::take_turn();
  stopped_ = true;
  wake_sleepers();
}

void Crew::share(Loop* loop, int thread) {
  {
    const std::lock_guard held(lock_);
    open_.push_back(loop);
    seats_free_ = true;
  }
  wake_sleepers();
  work_on(loop, {0, thread});
  {
    const std::lock_guard held(lock_);
    withdraw(loop);
  }
  wait_until([&] { return loop->helpers == 0; });
}

void Crew::help(int thread) {
  std::unique_lock held(lock_, std::try_to_lock);  // a queue of idle threads would hold up the busy ones
  if (!held || open_.empty()) return;
  Loop* loop =
      *std::max_element(open_.begin(), open_.end(), [](Loop* a, Loop* b) { return a->urgency < b->urgency; });
  if (loop->next_task >= loop->tasks) return withdraw(loop);
  const Seat seat{loop->seated++, thread};
  if (loop->seated == loop->seats) withdraw(loop);
  ++loop->helpers;
  ++joins_;
  held.unlock();
  work_on(loop, seat);
  --loop->helpers;
  wake_sleepers();
}

void Crew::work_on(Loop* loop, Seat seat) {
  stop_on_failure([&] {
    for (int task; (task = take_next(&loop->next_task)) < loop->tasks && !stopped_;) loop->body(task, seat);
  });
}

void Crew::withdraw(Loop* loop) {
  open_.erase(std::remove(open_.begin(), open_.end(), loop), open_.end());
  if (open_.empty() && seats_free_) seats_free_ = false;
}

}  // namespace adagbdt
