# The four SVM kernels on iris, each species against the rest
dataset: iris
methods: [svm-linear, svm-poly, svm-rbf, svm-sigmoid]
metrics: [f1, accuracy]
