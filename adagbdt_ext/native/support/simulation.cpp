#include "support/simulation.h"

#include <ucontext.h>

#include <algorithm>
#include <chrono>
#include <deque>

#include "support/buffer.h"

namespace adagbdt::simulation {
namespace {

// What one core cannot show, in seconds: the start and end of a region, and a turn at shared state, which all
// threads take one after another.
constexpr double kRegionCost = 5e-6, kTurnCost = 1e-7;
constexpr size_t kStackBytes = 2 << 20;

struct Thread {
  Buffer<char> stack;
  ucontext_t context;
  double clock;
  const std::function<bool()>* awaits;
  bool ended;
};

std::deque<Thread> all;
ucontext_t referee;
Thread* running = nullptr;
int running_index;
const std::function<void(int)>* work;
double resumed_at;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void live() {
  resumed_at = now();
  (*work)(running_index);
  running->clock += now() - resumed_at;
  running->ended = true;
}

// Sets `running` to the earliest thread that can go on, if there is one. `time` is that of the last turn.
bool choose_next(int threads, double time) {
  running = nullptr;
  for (int index = 0; index < threads; ++index) {
    Thread& thread = all[index];
    if (thread.ended || (thread.awaits && !(*thread.awaits)())) continue;
    thread.clock = std::max(thread.clock, time + kTurnCost);
    if (!running || thread.clock < running->clock) running = &thread, running_index = index;
  }
  return running;
}

}  // namespace

void run(int threads, const std::function<void(int)>& body) {
  const double began = now();
  work = &body;
  all.resize(threads);
  for (Thread& thread : all) {
    thread.clock = 0, thread.awaits = nullptr, thread.ended = false;
    getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack.reserve(kStackBytes), 0, kStackBytes};
    thread.context.uc_link = &referee;
    makecontext(&thread.context, live, 0);
  }
  double last = 0;
  for (double time = 0; choose_next(threads, time); last = std::max(last, running->clock)) {
    time = running->clock;
    swapcontext(&referee, &running->context);
  }
  seconds_saved += now() - began - (last + kRegionCost);
}

void wait_until(const std::function<bool()>& ready) {
  if (!running) return;  // outside a region
  running->clock += now() - resumed_at;
  running->awaits = &ready;
  swapcontext(&running->context, &referee);
  resumed_at = now();
}

}  // namespace adagbdt::simulation
