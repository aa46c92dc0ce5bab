format: jb-book
root: book/index
parts:
  - caption: I. Foundations
    numbered: 1
    chapters:
      - file: book/foundations/regression
      - file: book/foundations/generative-classifiers
      - file: book/foundations/logistic-regression
      - file: book/foundations/backpropagation
      - file: book/foundations/curvature
  - caption: II. Regularisation
    numbered: 1
    chapters:
      - file: book/regularization/weight-decay
      - file: book/regularization/invariance
      - file: book/regularization/convolution
      - file: book/regularization/soft-weight-sharing
  - caption: III. Combining models
    numbered: 1
    chapters:
      - file: book/combining/averaging
      - file: book/combining/log-averaging
      - file: book/combining/bagging-boosting
      - file: book/combining/mixture-of-experts
      - file: book/combining/mixture-density-networks
  - caption: IV. Averaging over weights
    numbered: 1
    chapters:
      - file: book/bayes/full-bayes
      - file: book/bayes/laplace
      - file: book/bayes/sampling
      - file: book/bayes/dropout
  - caption: V. Deep generative models
    numbered: 1
    chapters:
      - file: book/generative/rbm
      - file: book/generative/dbn
      - file: book/generative/pretraining
  - caption: Using the book
    chapters:
      - file: book/reference/map
      - file: book/reference/readers
      - file: book/reference/own-data
      - file: book/reference/figures
      - file: book/reference/teachers
  - caption: Reference
    chapters:
      - file: book/reference/notation
      - file: book/reference/glossary
      - file: book/reference/mistakes
      - file: book/reference/results
      - file: book/reference/bibliography
      - file: book/reference/api
