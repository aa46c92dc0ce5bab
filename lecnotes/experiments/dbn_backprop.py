"""Three RBMs trained greedily, then fine-tuned as a classifier by backpropagation."""

from lecnotes.experiments._digits import PRETRAINED_TOY, SRIVASTAVA, dense_classifier, pretrained
from lecnotes.experiments.experiment import Experiment

SETTINGS = pretrained(epochs=10)

EXPERIMENT = Experiment(
    name="dbn-backprop",
    title="Pre-training, then backpropagation",
    chapter="generative/pretraining",
    what="A pre-trained 784-500-500-2000 net, fine-tuned by backpropagation",
    published=1.18,
    **SRIVASTAVA,
    target=1.1,
    settings=SETTINGS,
    toy=PRETRAINED_TOY,
    differences=(
        "The RBMs learn from binary samples of their inputs, for 20, 20 and 8 epochs. Then come 10 "
        "epochs of AdamW, with smoothed labels and a one-cycle learning rate."
    ),
    tried=(
        "On validation digits we tried four ways of training the RBMs, and lower rates for the "
        "lower layers. RBMs that learn from binary samples helped most."
    ),
    run=dense_classifier(SETTINGS),
)
