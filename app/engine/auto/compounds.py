"""Learners of a continuous target that are made of other learners."""

from dataclasses import dataclass, replace

import numpy as np

from app.engine.auto.learners import Boosting, Dropout, Learner, Lesson, Trend
from app.engine.auto.members import CorrectedMember, Logarithms, Member

NEAREST_TO_ZERO = 0.2
"""Of the median. Logarithms would let values nearer to zero than this rule the fit."""


@dataclass(frozen=True)
class Corrected:
    """A smooth model carries trends beyond the training wells' rock, and trees add the rest."""

    smooth: Trend | Dropout
    trees: Boosting

    def fit(self, lesson: Lesson) -> Member:
        own = replace(lesson, features=np.arange(len(lesson.features)))
        smooth = self.smooth.fit(own)
        trees = self.trees.fit(replace(own, y=lesson.y - smooth.estimate(lesson.x)[:, 0]))
        return CorrectedMember(features=lesson.features, smooth=smooth, trees=trees)

    def work(self, features: int, outputs: int) -> float:
        return self.smooth.work(features, outputs) + self.trees.work(features, outputs)


@dataclass(frozen=True)
class Relative:
    """Fits the logarithm of a positive target, so that soft rock does not drown the hard."""

    learner: Learner

    def fit(self, lesson: Lesson) -> Member:
        if lesson.zero is None:
            return self.learner.fit(lesson)
        values = lesson.y - lesson.zero
        low, median = np.quantile(values, [0.005, 0.5])
        if not 0 < NEAREST_TO_ZERO * median < low:
            return self.learner.fit(lesson)
        logs = np.log(values.clip(NEAREST_TO_ZERO * median))
        scale = Logarithms(zero=lesson.zero, mean=logs.mean(), deviation=logs.std() or 1)
        member = self.learner.fit(replace(lesson, y=(logs - scale.mean) / scale.deviation))
        return member.model_copy(update={"logarithms": scale})

    def work(self, features: int, outputs: int) -> float:
        return self.learner.work(features, outputs)
