"""The learning algorithms. They work on any problem and know no particular task."""

from l2s_lab.learning.alma import ALMAScorer
from l2s_lab.learning.cost_sensitive import (
    Classifier,
    CostExample,
    CostPerceptron,
    CostRegression,
    OnlineClassifier,
)
from l2s_lab.learning.dagger import DAgger
from l2s_lab.learning.explanation import Decision
from l2s_lab.learning.imitation import Imitation
from l2s_lab.learning.laso import LaSO, laso
from l2s_lab.learning.learner import Learner
from l2s_lab.learning.linear import LinearScorer
from l2s_lab.learning.lols import LOLS
from l2s_lab.learning.network import Network
from l2s_lab.learning.policies import Mixture, random_policy, reference_policy, run
from l2s_lab.learning.roll_outs import Deviation, deviations, roll_out
from l2s_lab.learning.scorers import Scorer
from l2s_lab.learning.searn import SEARN, searn_probabilities
from l2s_lab.learning.updates import Update, best_update, learn, mean_update

__all__ = [
    "LOLS",
    "SEARN",
    "ALMAScorer",
    "Classifier",
    "CostExample",
    "CostPerceptron",
    "CostRegression",
    "DAgger",
    "Decision",
    "Deviation",
    "Imitation",
    "LaSO",
    "Learner",
    "LinearScorer",
    "Mixture",
    "Network",
    "OnlineClassifier",
    "Scorer",
    "Update",
    "best_update",
    "deviations",
    "laso",
    "learn",
    "mean_update",
    "random_policy",
    "reference_policy",
    "roll_out",
    "run",
    "searn_probabilities",
]
