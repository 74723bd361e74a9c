# learned-gamma-knn and auto, beside γkNN and strong baselines, on the paper's tasks and splits
datasets:
  [balance, autompg, iono, pima, wine, glass,
   {name: german, drop: 1},  # as in the published table
   vehicle, hayes, segmentation, abalone8, yeast3, pageblocks, satimage, libras, wine4, yeast6,
   abalone17, abalone20]
preprocess: standard
methods:
  - {name: γkNN, method: gamma-knn, params: {gamma: exact}}
  - learned-gamma-knn
  - {name: SVM, method: threshold+weighted+svm-rbf}
  - {name: extra trees, method: threshold+sklearn.ensemble.ExtraTreesClassifier}
  - {name: boosting, method: threshold+sklearn.ensemble.HistGradientBoostingClassifier}
  - auto
metric: f1
cv: {scheme: viola2019, inner_folds: 5}
