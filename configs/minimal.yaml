# The smallest config
dataset: yeast6
method: gamma-knn
metric: f1
