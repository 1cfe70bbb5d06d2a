#include "seam/metrics.h"

#include <mutex>

#include "seam/tally.h"

namespace adagbdt {
namespace {

class Metric final : public lgb::Metric {
 public:
  Metric(const lgb::Metric& stock, const std::optional<OutputLink>& link)
      : stock_(stock), link_(link), evaluator_(evaluator_of(stock)) {}

  std::vector<double> Eval(const double* score, const lgb::ObjectiveFunction* objective) const override {
    const std::lock_guard lock(mutex_);  // LightGBM lets threads evaluate at once, and we reuse memory
    auto values = evaluator_ ? evaluator_(score, link_ ? &*link_ : nullptr) : std::nullopt;
    if (!values) return stock_.Eval(score, objective);
    ++path_tally.metrics;
    return std::move(*values);
  }

  void Init(const lgb::Metadata&, int) override {}  // the stock metric has been initialised
  const std::vector<std::string>& GetName() const override { return stock_.GetName(); }
  double factor_to_bigger_better() const override { return stock_.factor_to_bigger_better(); }

 private:
  const lgb::Metric& stock_;
  const std::optional<OutputLink>& link_;
  Evaluator evaluator_;
  mutable std::mutex mutex_;
};

}  // namespace

void Metrics::adopt(const Host& host) {
  std::vector<std::shared_ptr<const lgb::Metric>> in_use;
  for (const lgb::Metric** slot : metric_slots(host)) {
    const auto known =
        std::find_if(ours_.begin(), ours_.end(), [&](const auto& own) { return own.get() == *slot; });
    in_use.push_back(known != ours_.end() ? *known : std::make_shared<Metric>(**slot, link_));
    *slot = in_use.back().get();
  }
  ours_ = std::move(in_use);
}

}  // namespace adagbdt
