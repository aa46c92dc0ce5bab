"""The torch module behind ``lecnotes.models.experts.MixtureOfExperts``."""

from functools import partial

from torch import Tensor, nn

from lecnotes.models.experts import Opinions
from lecnotes.models.inputs import at_least
from lecnotes.models.network import mlp
from lecnotes.models.scaling import adopt_units, await_units


class MixtureOfExperts(nn.Module):
    """M linear experts and a linear gate. With ``classify``, each expert ends in a softmax.

    The gate sees only the first ``gate_inputs`` columns, if that is given. ``members`` makes that
    many independent mixtures, and adds a leading axis to the results. A classifier's targets are
    class numbers or one-hot rows. ``standardise`` is as for ``mlp``.
    """

    def __init__(
        self,
        inputs: int,
        experts: int,
        outputs: int = 1,
        *,
        gate_inputs: int | None = None,
        classify: bool = False,
        members: int | None = None,
        standardise: bool = True,
        seed: int = 0,
    ) -> None:
        super().__init__()
        gate_inputs = inputs if gate_inputs is None else gate_inputs
        at_least(1, inputs=inputs, experts=experts, gate_inputs=gate_inputs)
        at_least(2 if classify else 1, outputs=outputs)
        self.classify, self.sizes = classify, (experts, outputs)
        self.gate_inputs = min(gate_inputs, inputs)
        linear = partial(mlp, members=members, standardise=False)
        self.experts = linear([inputs, experts * outputs], seed=2 * seed)
        self.gate = linear([self.gate_inputs, experts], seed=2 * seed + 1)
        self.register_load_state_dict_pre_hook(adopt_units)
        if standardise:
            entrances: dict[nn.Module, int | None] = {
                self.experts[0]: inputs,
                self.gate[0]: self.gate_inputs,
            }
            await_units(self, entrances, None if classify else outputs)

    def forward(self, x: Tensor) -> Opinions:
        y = self.experts(x).unflatten(-1, self.sizes)  # (N, M, L)
        a = self.gate(x[..., : self.gate_inputs])  # (N, M)
        return Opinions(a, y.softmax(-1) if self.classify else y)
