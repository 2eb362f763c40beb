# Model-labelled queries for recall.py. Each answer is the end of a path, and lines that answer the query.
# Queries with `held_out: false` may be used to tune the ranking. The others may not.
- pypi: vaderSentiment==2.5
  sha256: 7271a83032c2bc5c3c589ada3aa741060ff57420b5c6600bbc78e81826a81a47
  queries:
    - text: how is the compound score normalised to lie between -1 and 1
      kind: plain
      held_out: false
      answers: [[vaderSentiment.py, 95, 106], [vaderSentiment.py, 408, 444]]
    - text: where is the lexicon file read
      kind: plain
      held_out: true
      answers: [[vaderSentiment.py, 195, 210]]
    - text: entry point that scores the sentiment of one sentence
      kind: plain
      held_out: false
      answers: [[vaderSentiment.py, 212, 238]]
    - text: how is a sentence split into tokens
      kind: plain
      held_out: true
      answers: [[vaderSentiment.py, 177, 189]]
    - text: effect of exclamation marks on intensity
      kind: plain
      held_out: false
      answers: [[vaderSentiment.py, 364, 379]]
    - text: handling of upper-case words
      kind: plain
      held_out: true
      answers: [[vaderSentiment.py, 109, 142], [vaderSentiment.py, 240, 280]]
    - text: SentimentIntensityAnalyzer polarity_scores
      kind: identifier
      held_out: false
      answers: [[vaderSentiment.py, 212, 238]]
    - text: negated
      kind: identifier
      held_out: true
      answers: [[vaderSentiment.py, 75, 92]]
- pypi: advertorch==0.2.3
  sha256: ca92a14b0521ae0f9bfa8100d37e47cb741ede1f1411fbaf9182ddebc7062dce
  queries:
    - text: load the adversarially trained MNIST checkpoint
      kind: plain
      held_out: false
      answers: [[advertorch_examples/utils.py, 85, 93]]
    - text: architecture of the LeNet network
      kind: plain
      held_out: true
      answers: [[advertorch/test_utils.py, 85, 105]]
    - text: how are the MNIST test images preprocessed
      kind: plain
      held_out: false
      answers: [[advertorch_examples/utils.py, 47, 53], [advertorch_examples/utils.py, 150, 169]]
    - text: turn logits into predicted classes
      kind: plain
      held_out: true
      answers: [[advertorch/utils.py, 370, 371]]
    - text: single step FGSM attack
      kind: plain
      held_out: false
      answers: [[attacks/one_step_gradient.py, 23, 79]]
    - text: inner loop of projected gradient descent
      kind: plain
      held_out: true
      answers: [[attacks/iterative_projected_gradient.py, 32, 117]]
    - text: make runs repeatable with a fixed random seed
      kind: plain
      held_out: false
      answers: [[advertorch/utils.py, 378, 391]]
    - text: temporarily switch a model to evaluation mode
      kind: plain
      held_out: true
      answers: [[advertorch/context.py, 25, 42]]
    - text: zero_gradients
      kind: identifier
      held_out: false
      answers: [[attacks/fast_adaptive_boundary.py, 14, 14], [attacks/fast_adaptive_boundary.py, 85, 85]]
    - text: LinfPGDAttack eps_iter nb_iter
      kind: identifier
      held_out: true
      answers: [[attacks/iterative_projected_gradient.py, 195, 219]]
- pypi: convex_adversarial==0.4.4
  sha256: e65fede31ac9d18ba0f56d16801046ac028495e0df1bff42210f1fd6ed9045e1
  queries:
    - text: compute the certified robust error of a network for a given epsilon
      kind: plain
      held_out: false
      answers: [[dual_network.py, 104, 115], [dual_network.py, 184, 243]]
    - text: which layer types are supported
      kind: plain
      held_out: true
      answers: [[dual_layers.py, 8, 34]]
    - text: restrict the perturbation to the 0 to 1 pixel box
      kind: plain
      held_out: false
      answers: [[dual_inputs.py, 6, 22], [dual_inputs.py, 67, 111]]
    - text: linear relaxation of ReLU between lower and upper bounds
      kind: plain
      held_out: true
      answers: [[dual_layers.py, 176, 262]]
    - text: per-class bounds on the logit margin for each example
      kind: plain
      held_out: false
      answers: [[dual_network.py, 87, 102]]
    - text: convolution in mini-batches to save memory
      kind: plain
      held_out: true
      answers: [[dual_layers.py, 89, 106]]
    - text: robust_loss
      kind: identifier
      held_out: false
      answers: [[dual_network.py, 104, 115]]
    - text: DualNetwork bounded_input norm_type
      kind: identifier
      held_out: true
      answers: [[dual_network.py, 13, 64]]
- pypi: river==0.27.0
  sha256: 781394e5e8cf72907e637fd3ddbbd3c979d439e56cc36148958b781736dd1ef4
  queries:
    - text: anomaly score of one sample in half-space trees
      kind: plain
      held_out: false
      answers: [[anomaly/hst.py, 29, 49], [anomaly/hst.py, 231, 242]]
    - text: default number of trees, height and window size of half-space trees
      kind: plain
      held_out: true
      answers: [[anomaly/hst.py, 52, 182]]
    - text: scale features to the range 0 to 1 online
      kind: plain
      held_out: false
      answers: [[preprocessing/scale.py, 418, 550]]
    - text: iterate over the shuttle dataset
      kind: plain
      held_out: true
      answers: [[datasets/shuttle.py, 8, 65]]
    - text: how many thresholds approximate the area under the ROC curve
      kind: plain
      held_out: false
      answers: [[metrics/roc_auc.py, 10, 111]]
    - text: test-then-train evaluation on a stream
      kind: plain
      held_out: true
      answers: [[evaluate/progressive_validation.py, 15, 478]]
    - text: does a pipeline update its transformers when it learns or when it predicts
      kind: plain
      held_out: false
      answers: [[compose/pipeline.py, 59, 156], [compose/pipeline.py, 510, 604]]
    - text: read rows of a CSV file with type conversion
      kind: plain
      held_out: true
      answers: [[stream/iter_csv.py, 48, 203]]
    - text: Pipeline score_one
      kind: identifier
      held_out: false
      answers: [[compose/pipeline.py, 649, 659]]
    - text: MinMaxScaler transform_one
      kind: identifier
      held_out: true
      answers: [[preprocessing/scale.py, 541, 550]]
- pypi: aeon==1.6.0
  sha256: d05227086706f80111ac5fee8de4d5d3115bb3bcfd1c786c8629393055816409
  queries:
    - text: nearest neighbour classifier for time series
      kind: plain
      held_out: false
      answers: [[classification/distance_based/_time_series_neighbors.py, 23, 336]]
    - text: how is the warping window rounded to a band radius
      kind: plain
      held_out: true
      answers: [[elastic/_bounding_matrix.py, 163, 213], [elastic/_bounding_matrix.py, 276, 298], [elastic/_dtw.py, 263, 341]]
    - text: dynamic time warping distance between two series
      kind: plain
      held_out: false
      answers: [[elastic/_dtw.py, 22, 132], [elastic/_dtw.py, 209, 259]]
    - text: load the training split of Italy power demand
      kind: plain
      held_out: true
      answers: [[datasets/_single_problem_loaders.py, 137, 177]]
    - text: parse a .ts data file
      kind: plain
      held_out: false
      answers: [[datasets/_data_loaders.py, 68, 298]]
    - text: z-normalise each series in a collection
      kind: plain
      held_out: true
      answers: [[collection/_rescale.py, 8, 72]]
    - text: how does the k-NN regressor average the targets of the neighbours
      kind: plain
      held_out: false
      answers: [[regression/distance_based/_time_series_neighbors.py, 128, 165]]
    - text: matrix of DTW distances between all train and test cases
      kind: plain
      held_out: true
      answers: [[elastic/_dtw.py, 426, 566]]
    - text: load_covid_3month
      kind: identifier
      held_out: false
      answers: [[datasets/_single_problem_loaders.py, 442, 486]]
    - text: create_bounding_matrix window
      kind: identifier
      held_out: true
      answers: [[elastic/_bounding_matrix.py, 10, 58]]
- pypi: pyod==3.6.10
  sha256: 3c77320103cb23bebb8459cc0719bf65f090335e68af5d90a6952ebf3f351eeb
  queries:
    - text: default number of bins of the histogram-based detector
      kind: plain
      held_out: false
      answers: [[models/hbos.py, 19, 81]]
    - text: standardise train and test data with the training statistics
      kind: plain
      held_out: true
      answers: [[utils/utility.py, 124, 169]]
    - text: how is the threshold derived from contamination
      kind: plain
      held_out: false
      answers: [[models/base.py, 574, 610]]
    - text: precision at rank n
      kind: plain
      held_out: true
      answers: [[utils/utility.py, 199, 259]]
    - text: HBOS score of a value that falls outside the bins
      kind: plain
      held_out: false
      answers: [[models/hbos.py, 195, 363]]
    - text: convert outlier scores into probabilities
      kind: plain
      held_out: true
      answers: [[models/base.py, 178, 258]]
    - text: HBOS decision_function
      kind: identifier
      held_out: false
      answers: [[models/hbos.py, 149, 191]]
    - text: evaluate_print
      kind: identifier
      held_out: true
      answers: [[utils/data.py, 322, 346]]
- pypi: scikit-survival==0.28.0
  sha256: f8903bf9b67bf9040c7a8b639d300b0817d9e208c8fd7bf34cc624dcc71d32ee
  queries:
    - text: load the German breast cancer study data
      kind: plain
      held_out: false
      answers: [[datasets/base.py, 341, 375]]
    - text: Harrell's C-index with censoring
      kind: plain
      held_out: true
      answers: [[sksurv/metrics.py, 111, 220]]
    - text: what risk score does the random survival forest predict
      kind: plain
      held_out: false
      answers: [[ensemble/forest.py, 288, 312]]
    - text: build the structured array of event and time
      kind: plain
      held_out: true
      answers: [[sksurv/util.py, 26, 167]]
    - text: one-hot encode categorical columns
      kind: plain
      held_out: false
      answers: [[sksurv/preprocessing.py, 49, 236], [sksurv/column.py, 75, 104]]
    - text: how are tied risk scores counted in concordance
      kind: plain
      held_out: true
      answers: [[sksurv/metrics.py, 111, 220]]
    - text: RandomSurvivalForest min_samples_leaf min_samples_split
      kind: identifier
      held_out: false
      answers: [[ensemble/forest.py, 327, 549]]
    - text: check_y_survival
      kind: identifier
      held_out: true
      answers: [[sksurv/util.py, 170, 250]]
- pypi: pykeen==1.11.1
  sha256: 702cb807c354a0d2fce0f0593db46e1fe15fba2a37e92bbb18cd1b9d0a85fe13
  queries:
    - text: baseline that scores entities by their frequency with a relation
      kind: plain
      held_out: false
      answers: [[baseline/models.py, 54, 138], [baseline/utils.py, 53, 82]]
    - text: shuffle triples into new train, test and validation splits
      kind: plain
      held_out: true
      answers: [[triples/remix.py, 24, 44], [datasets/base.py, 322, 332]]
    - text: optimistic, pessimistic and realistic rank for ties
      kind: plain
      held_out: false
      answers: [[evaluation/ranks.py, 17, 96]]
    - text: filter out other known true triples before ranking
      kind: plain
      held_out: true
      answers: [[evaluation/evaluator.py, 495, 670]]
    - text: mean reciprocal rank metric
      kind: plain
      held_out: false
      answers: [[metrics/ranking.py, 1150, 1200]]
    - text: where are the UMLS files
      kind: plain
      held_out: true
      answers: [[datasets/umls/__init__.py, 1, 52]]
    - text: how are entity labels assigned their ids
      kind: plain
      held_out: false
      answers: [[triples/triples_factory.py, 57, 120], [triples/triples_factory.py, 1139, 1200]]
    - text: share of true answers among the top ten
      kind: plain
      held_out: true
      answers: [[metrics/ranking.py, 1444, 1500]]
    - text: MarginalDistributionBaseline entity_margin relation_margin
      kind: identifier
      held_out: false
      answers: [[baseline/models.py, 54, 120]]
    - text: get_csr_matrix
      kind: identifier
      held_out: true
      answers: [[baseline/utils.py, 25, 50]]
