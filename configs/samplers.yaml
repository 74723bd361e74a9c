# The paper's five samplers, before 3-NN and before γkNN
datasets:
  [balance, autompg, iono, pima, wine, glass,
   {name: german, drop: 1},  # the published table lacks its first column
   vehicle, hayes, segmentation, abalone8, yeast3, pageblocks, satimage, libras, wine4, yeast6,
   abalone17, abalone20]
preprocess: unit-norm  # what the published numbers come from; the paper says min-max
methods:
  - SMOTE+3-NN
  - Borderline-SMOTE+3-NN
  - ADASYN+3-NN
  - SMOTE-ENN+3-NN
  - SMOTE-Tomek+3-NN
  - SMOTE+γkNN
  - Borderline-SMOTE+γkNN
  - ADASYN+γkNN
  - SMOTE-ENN+γkNN
  - SMOTE-Tomek+γkNN
metric: f1
cv: {scheme: viola2019}
