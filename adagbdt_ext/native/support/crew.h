// Threads that each take a job of their own, and help with the loops of others when they have none.
#pragma once

#include <cmath>
#include <condition_variable>
#include <mutex>

#include "support/parallel.h"

namespace adagbdt {

// Held for far less time than a sleeping thread takes to wake.
class alignas(64) SpinLock {
 public:
  bool try_lock();
  void lock();
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

// Who runs a task: its place among those that share the loop, and its thread.
struct Seat {
  int index, thread;
};

// No loop waits for a thread that has not joined it, so a busy machine slows the crew little.
class Crew {
 public:
  explicit Crew(int threads) : threads_(threads) {}

  // One parallel region, which lasts until stop() or an exception. A free thread runs job(thread) at the
  // start, and again after call(). Calls that no thread has answered yet count as one.
  void run(const std::function<void(int thread)>& job);
  void call();
  // Also drops the tasks of all loops that have not begun.
  void stop();

  bool stopped() const { return stopped_; }
  int threads() const { return threads_; }
  // How often a thread has joined another's loop.
  int joins() const { return joins_; }

 private:
  friend class Team;
  struct Loop {
    const std::function<void(int, Seat)>& body;
    int tasks, seats;
    double urgency;
    int seated = 1;
    alignas(64) std::atomic<int> next_task{0};
    alignas(64) std::atomic<int> helpers{0};
  };

  void share(Loop* loop, int thread);
  void help(int thread);
  void work_on(Loop* loop, Seat seat);
  void withdraw(Loop* loop);
  template <typename Body>
  void stop_on_failure(const Body& body);
  template <typename Ready>
  void wait_until(const Ready& ready);
  void wake_sleepers();

  const int threads_;
  alignas(64) std::atomic<bool> stopped_{false};
  alignas(64) std::atomic<bool> called_{true}, seats_free_{false};
  std::atomic<int> sleepers_{0};
  SpinLock lock_;  // guards the next three
  std::vector<Loop*> open_;
  int joins_ = 0;
  std::exception_ptr failure_;
  std::mutex bed_;
  std::condition_variable alarm_;
};

// A thread at its job, and whoever comes to help. Helpers go to the most urgent job first.
class Team {
 public:
  Team(Crew* crew, int leader, double urgency) : crew_(crew), leader_(leader), urgency_(urgency) {}

  int leader() const { return leader_; }

  // How many threads a loop of about this many processor cycles is worth. They join and leave one at a time,
  // so a large team pays only with the square root of the work.
  int size_for(double cycles) const {
    constexpr double kLeastShare = 25'000, kToJoinAndLeave = 3000;
    const double size = std::min(cycles / kLeastShare, std::sqrt(cycles / kToJoinAndLeave));
    return static_cast<int>(std::clamp<double>(size, 1, crew_->threads()));
  }

  // Enough tasks that the last one keeps the others waiting only briefly, but not so many that they queue.
  int tasks_for(double cycles) const {
    constexpr double kMostPerThread = 8, kToTakeOne = 2000;
    const int size = size_for(cycles);
    return size == 1
               ? 1
               : size *
                     static_cast<int>(std::clamp(cycles / (kToTakeOne * size * size), 1.0, kMostPerThread));
  }

  // Runs body(task, seat) for each task, on at most `size` threads.
  template <typename Body>
  void share(int size, int tasks, const Body& body) const {
    if (size > 1 && tasks > 1) {
      const std::function<void(int, Seat)> erased = std::cref(body);
      Crew::Loop loop{erased, tasks, std::min(size, tasks), urgency_};
      return crew_->share(&loop, leader_);
    }
    for (int task = 0; task < tasks && !crew_->stopped(); ++task) body(task, Seat{0, leader_});
  }

 private:
  Crew* crew_;
  int leader_;
  double urgency_;
};

}  // namespace adagbdt
