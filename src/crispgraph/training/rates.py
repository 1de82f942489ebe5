"""Learning-rate rules."""

from collections.abc import Callable, Sequence

RateRule = Callable[[float, Sequence[float]], float]
"""The factor on the learning rate, given the share of training done and the losses so far."""

WARM_UP = 0.05


def constant(done: float, losses: Sequence[float]) -> float:
    return 1.0


def warm_up_then_decay(done: float, losses: Sequence[float]) -> float:
    """Rises linearly to 1 over the first 5% of training, then falls linearly to 0."""
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


class LossSpeedRule:
    """×0.99 when the loss changes faster than a step ago, ÷0.99 when slower (Sahbi 2021, §3)."""

    def __init__(self) -> None:
        self.factor = 1.0

    def __call__(self, done: float, losses: Sequence[float]) -> float:
        if len(losses) >= 3:
            speed, previous_speed = abs(losses[-1] - losses[-2]), abs(losses[-2] - losses[-3])
            if speed > previous_speed:
                self.factor *= 0.99
            elif speed < previous_speed:
                self.factor /= 0.99
        return self.factor

    def state_dict(self) -> dict[str, float]:
        return {"factor": self.factor}

    def load_state_dict(self, state: dict[str, float]) -> None:
        self.factor = state["factor"]
