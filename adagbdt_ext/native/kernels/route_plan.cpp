#include "kernels/route_plan.h"

#include <algorithm>
#include <array>

namespace adagbdt {
namespace {

constexpr int kNoStep = -1;

PlannedStep alone(const Step& step) {
  PlannedStep planned{};
  planned.source = &step;
  planned.table = step.rule.table;
  planned.values = static_cast<const uint8_t*>(step.column.data);
  planned.per_row = step.column.width();
  planned.range = range_test(step.rule, step.column.wide);
  planned.leaf = step.leaf;
  planned.new_leaf = step.new_leaf;
  return planned;
}

class Planner {
 public:
  explicit Planner(const std::vector<Step>& steps) : steps_(steps), children_(steps.size()) {
    int leaves = 1;
    for (const Step& step : steps) leaves = std::max(leaves, step.new_leaf + 1);
    std::vector<int> next_at(leaves, kNoStep);
    for (int i = static_cast<int>(steps.size()) - 1; i >= 0; --i) {
      children_[i] = {next_at[steps[i].leaf], next_at[steps[i].new_leaf]};
      next_at[steps[i].leaf] = i;
    }
  }

  std::vector<PlannedStep> plan() {
    planned_.reserve(steps_.size());
    for (size_t i = 0; i < heads_.size(); ++i) add(heads_[i], 1);
    return std::move(planned_);
  }

 private:
  void add(int index, int depth) {
    const size_t place = planned_.size();
    planned_.push_back(alone(steps_[index]));
    for (const int side : {0, 1}) {
      const int child = children_[index][side];
      if (child == kNoStep) continue;
      const bool joins = depth < kDeepestBranch && !steps_[index].column.wide && !steps_[child].column.wide;
      planned_[place].continues[side] = joins;
      joins ? add(child, depth + 1) : heads_.push_back(child);
    }
    planned_[place].branch = planned_.size() - place;
  }

  const std::vector<Step>& steps_;
  std::vector<std::array<int, 2>> children_;
  std::vector<int> heads_{0};
  std::vector<PlannedStep> planned_;
};

}  // namespace

std::vector<PlannedStep> plan_route(const std::vector<Step>& steps) {
  return steps.empty() ? std::vector<PlannedStep>{} : Planner(steps).plan();
}

}  // namespace adagbdt
