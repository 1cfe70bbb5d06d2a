// A stock classification objective with vector gradients, which also measures the training accuracy.
#pragma once

#include "seam/layout/scoring.h"

namespace adagbdt {

class ClassObjective final : public lgb::ObjectiveFunction {
 public:
  ClassObjective(const lgb::ObjectiveFunction& stock, ClassLoss loss)
      : stock_(stock), loss_(std::move(loss)) {}

  void GetGradients(const double* score, float* gradients, float* hessians) const override;
  double BoostFromScore(int k) const override;
  // This worker's rows that the scores behind the last gradients classify correctly.
  int correct_rows() const { return correct_rows_; }

  void Init(const lgb::Metadata&, int) override {}  // the stock objective has been initialised
  const char* GetName() const override { return stock_.GetName(); }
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
  void check_labels() const;

  const lgb::ObjectiveFunction& stock_;
  ClassLoss loss_;
  mutable int correct_rows_ = 0;
};

}  // namespace adagbdt
