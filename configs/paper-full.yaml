# The whole table of Viola et al. (ICTAI 2019), with LMNN
datasets:
  [balance, autompg, iono, pima, wine, glass,
   {name: german, drop: 1},  # the published table lacks its first column
   vehicle, hayes, segmentation, abalone8, yeast3, pageblocks, satimage, libras, wine4, yeast6,
   abalone17, abalone20]
preprocess: unit-norm  # what the published numbers come from; the paper says min-max
methods: [3-NN, DUP-kNN, wkNN, cwkNN, kRNN, LMNN, γkNN]
metric: f1
cv: {scheme: viola2019}  # five runs; γ and μ are tuned on 10 inner folds
