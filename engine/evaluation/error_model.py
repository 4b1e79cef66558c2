"""How far a search or a rollout is from the truth. `barpoint calibrate` fits it, and the weights store it."""

import math
from dataclasses import astuple, dataclass

import numpy as np

from barpoint.engine.arrays import Floats

# The error to expect of a cubeless equity, from a network that does not estimate its own.
USUAL_CONTACT_ERROR, USUAL_RACE_ERROR = 0.025, 0.0015
# The two-sided bear-off table is exact for money, but a match borrows its cube efficiency from there.
MATCH_BEAROFF_ERROR = 0.04

# What even an endless rollout gets wrong, since its trials are played imperfectly; and what each ply in them leaves
# of that. Rollouts cannot measure their own error, so these two are not fitted.
_LASTING, _LASTING_BY_PLY = 0.5, 0.8
# A position is of one of three kinds: as hard as it seems, `surprise` times harder, or that much harder again.
SURPRISE_CHANCES = (0.85, 0.14, 0.01)


@dataclass(frozen=True)
class ErrorModel:
    """The defaults are cautious, for weights that have not been calibrated.

    An alternative's error at 2-ply has a part of its own, and a part that all share. Each part grows with two signs:
    the network's *estimate* of its error, and the *drift* of the equity from 0-ply to 2-ply.
    """

    own_by_estimate: float = 0.3
    own_by_drift: float = 0.4
    shared_by_estimate: float = 0.6
    shared_by_drift: float = 0.6
    of_cube: float = 0.01  # in a cube decision; the network's estimate is of the outcomes alone
    fading: float = 0.5  # an error shrinks as this power of the number of rolls that are looked ahead
    independent: float = 0.5  # a further error of each depth, which no other depth shares
    surprise: float = 2.2

    def __post_init__(self) -> None:
        if not all(0 < number < 100 for number in astuple(self)):
            raise ValueError("the numbers of an error model are between 0 and 100")

    def between_alternatives(self, estimates: Floats, drifts: Floats, are_plays: bool) -> Floats:
        """The covariance of the alternatives' errors at 2-ply. If not plays, they are no double and double/take."""
        if are_plays:
            own_drifts, shared_drift = np.abs(drifts - np.median(drifts)), drifts.mean()
            shared_estimate = estimates.mean()
        else:
            # The two are one board at different stakes, so they differ mainly in how much its error counts.
            own_drifts, shared_drift, shared_estimate = drifts, drifts, estimates
        own = np.hypot(self.own_by_estimate * estimates, self.own_by_drift * own_drifts) * (1 if are_plays else 0.5)
        shared = np.hypot(self.shared_by_estimate * shared_estimate, self.shared_by_drift * shared_drift)
        if not are_plays and len(estimates) > 1:
            own = np.hypot(own, self.of_cube * (estimates > 1e-5))
        shared = np.broadcast_to(shared, own.shape)
        return np.diag(own**2 + 1e-10) + np.outer(shared, shared)

    def between_depths(self, rolls: Floats, trial_plies: Floats) -> Floats:
        """What that covariance is multiplied by, for each pair of measurements that look so many `rolls` ahead.

        A deeper measurement has a part of a shallower one's error. A full rollout looks infinitely far.
        """
        fading = (2 / rolls) ** self.fading
        left = fading**2 + (_LASTING * _LASTING_BY_PLY**trial_plies) ** 2
        return np.minimum.outer(left, left) + np.diag((self.independent * fading) ** 2 + 1e-6)

    @property
    def surprise_scales(self) -> list[float]:
        return [math.pow(self.surprise, kind) for kind in range(len(SURPRISE_CHANCES))]
