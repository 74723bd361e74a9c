# Does a sampler beat a tuned cut? For two weak classifiers and two strong ones
datasets:
  [balance, autompg, iono, pima, wine, glass, german, vehicle, hayes, segmentation, abalone8,
   yeast3, pageblocks, satimage, libras, wine4, yeast6, abalone17, abalone20]
methods:
  - strategies:
      - none
      - threshold
      - {method: smote, params: {ratio: 1}}  # to even classes, as most papers sample
      - {method: borderline-smote, params: {ratio: 1}}
    classifiers: [5-NN, logistic, random-forest, boosting]
metrics: [f1, average-precision]
