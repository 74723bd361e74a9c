# The four SVM kernels, plain and with class weights
datasets: [autompg, iono, pima, glass, vehicle, yeast3, libras, wine4, yeast6]
methods:
  - svm-linear
  - svm-poly
  - svm-rbf
  - svm-sigmoid
  - weighted+svm-linear  # each class weighs as much as the other
  - weighted+svm-poly
  - weighted+svm-rbf
  - weighted+svm-sigmoid
metric: f1
