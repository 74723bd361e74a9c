# The bundled tables with all their classes, by macro F1
datasets:  # abalone is left out: some of its ages have a single row
  - {name: iris, multiclass: true}
  - {name: wine, multiclass: true}
  - {name: hayes, multiclass: true}
  - {name: autompg, multiclass: true}
  - {name: balance, multiclass: true}
  - {name: vehicle, multiclass: true}
  - {name: glass, multiclass: true}
  - {name: segmentation, multiclass: true}
  - {name: libras, multiclass: true}
  - {name: satimage, multiclass: true}
  - {name: pageblocks, multiclass: true}
  - {name: wine4, multiclass: true}   # all six grades of red wine
  - {name: yeast3, multiclass: true}  # all ten sites of a protein
methods: [3-NN, SMOTE+3-NN, γkNN, weighted+logistic, weighted+svm-rbf, balanced-forest, auto]
metrics: [f1, g-mean, roc-auc]
