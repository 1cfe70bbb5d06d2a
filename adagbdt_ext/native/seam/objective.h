// A stock objective with our gradients. For classes, it also measures the training accuracy.
#pragma once

#include "seam/layout/objectives.h"

namespace adagbdt {

class Objective final : public lgb::ObjectiveFunction {
 public:
  Objective(const Host& host, const lgb::ObjectiveFunction& stock, Loss loss)
      : host_(host), stock_(stock), loss_(std::move(loss)) {}

  void GetGradients(const double* score, float* gradients, float* hessians) const override;
  double BoostFromScore(int k) const override;
  // This worker's rows that the scores behind the last gradients classify correctly; nothing without classes.
  std::optional<int> correct_rows() const { return correct_rows_; }

  void Init(const lgb::Metadata&, int) override {}  // the stock objective has been initialised
  const char* GetName() const override { return stock_.GetName(); }
  bool IsConstantHessian() const override { return stock_.IsConstantHessian(); }
  bool IsRenewTreeOutput() const override { return stock_.IsRenewTreeOutput(); }
  double RenewTreeOutput(double value, std::function<double(const lgb::label_t*, int)> residual,
                         const int* rows, const int* bag, int count) const override {
    return stock_.RenewTreeOutput(value, std::move(residual), rows, bag, count);
  }

  bool ClassNeedTrain(int k) const override { return stock_.ClassNeedTrain(k); }
  bool SkipEmptyClass() const override { return stock_.SkipEmptyClass(); }
  int NumModelPerIteration() const override { return stock_.NumModelPerIteration(); }
  int NumPredictOneRow() const override { return stock_.NumPredictOneRow(); }
  bool NeedAccuratePrediction() const override { return stock_.NeedAccuratePrediction(); }
  int NumPositiveData() const override { return stock_.NumPositiveData(); }
  void ConvertOutput(const double* input, double* output) const override {
    stock_.ConvertOutput(input, output);
  }
  std::string ToString() const override { return stock_.ToString(); }

 private:
  void require_labels_below(int limit) const;

  const Host& host_;
  const lgb::ObjectiveFunction& stock_;
  Loss loss_;
  mutable std::optional<int> correct_rows_;
};

}  // namespace adagbdt
