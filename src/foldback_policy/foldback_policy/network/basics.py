"""What every token policy is built from."""

from torch import nn

MASK = -1
STEPS_PER_TOKEN = 4


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))
