# γkNN with and without SMOTE, on the paper's public data
datasets:
  [balance, autompg, iono, pima, wine, glass,
   {name: german, drop: 1},  # the published table lacks its first column
   vehicle, hayes, segmentation, abalone8, yeast3, pageblocks, satimage, libras, wine4, yeast6,
   abalone17, abalone20]
preprocess: unit-norm  # what the published numbers come from; the paper says min-max
methods:
  - 3-NN
  - γkNN
  - {name: SMOTE, method: smote+knn}
  - SMOTE+γkNN  # tunes the ratio, and a γ each for real and synthetic positives
metric: f1
cv: {scheme: viola2019}
