# Five ways to aim a linear SVM at the F-measure
datasets:
  [balance, autompg, iono, pima, wine, glass, german, vehicle, hayes, segmentation, abalone8,
   yeast3, pageblocks, satimage, libras, wine4, yeast6, abalone17, abalone20]
methods:  # C is fixed, so that only the strategy differs
  - {name: plain, method: svm-linear, params: {C: 1}}
  - {name: weighted, method: weighted+svm-linear, params: {C: 1}}
  - {name: cost-grid, method: cost-grid+svm-linear, params: {C: 1}}
  - {name: cone, method: cone+svm-linear, params: {C: 1}}
  - {name: threshold, method: threshold+svm-linear, params: {C: 1}}
metric: f1
