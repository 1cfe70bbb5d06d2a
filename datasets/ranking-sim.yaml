description: Simulated ranking; rows of higgs-sim in queries of 100, with four grades
task: ranking
train_rows: 480000
features: 28
credit: Simulated by AdaGBDT
simulated: true
