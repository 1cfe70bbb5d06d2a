#include <chrono>
#include <thread>

#include "check.h"
#include "support/crew.h"

namespace adagbdt {
namespace {

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(3)); }

TEST(sleeping_threads_join_a_loop_and_each_task_runs_once) {
  Crew crew(4);
  std::vector<int> runs(50), seats(50);
  std::atomic<int> arrived{0};
  crew.run([&](int thread) {
    nap();  // longer than the others spin
    Team(&crew, thread, 0).share(3, 50, [&](int task, Seat seat) {
      for (++arrived; arrived < 3;) nap();  // so three threads each hold a task
      ++runs[task], seats[task] = seat.index;
    });
    crew.stop();
  });
  CHECK(runs == std::vector<int>(50, 1));
  CHECK(crew.joins() == 2 && *std::max_element(seats.begin(), seats.end()) == 2);
}

TEST(a_helper_that_throws_ends_the_region) {
  Crew crew(3);
  std::string message;
  try {
    crew.run([&](int thread) {
      Team(&crew, thread, 0).share(3, 50, [&](int, Seat seat) {
        if (seat.index > 0) throw std::runtime_error("no memory");
        while (!crew.stopped()) nap();
      });
    });
  } catch (const std::runtime_error& error) {
    message = error.what();
  }
  CHECK(message == "no memory");
}

}  // namespace
}  // namespace adagbdt
