"""How often the gold class has a vector's highest score. Gold is the class's position."""

import numpy as np

from verify.metrics.classification import Accuracy
from verify.metrics.metric import Metric
from verify.rules import Shape, TypeName


class Top1Accuracy(Metric):
    name, accepts = "top_1_accuracy", (TypeName.VECTOR,)
    words, complement_words = Accuracy.words, Accuracy.complement_words

    def parse_gold(self, values, delimiter, shape):
        return super().parse_gold(values, delimiter, Shape(type=TypeName.LABEL, labels=tuple(range(shape.length))))

    def perfect(self, gold, shape):
        return np.eye(shape.length)[gold.array]

    def score(self, gold, predicted):
        return float(np.mean(predicted.argmax(axis=1) == gold))


METRIC = Top1Accuracy()
