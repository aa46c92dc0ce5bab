"""Three RBMs trained greedily, then fine-tuned as a classifier by backpropagation."""

from lecnotes.experiments._digits import dense_classifier, fine_tuning
from lecnotes.experiments.experiment import Experiment

SETTINGS = fine_tuning(keep=None, epochs=12)

EXPERIMENT = Experiment(
    name="dbn-backprop",
    what="A pre-trained 784-500-500-2000 net, fine-tuned by backpropagation",
    unit="% test error",
    published=1.18,
    source="Srivastava et al. 2014",
    target=1.15,
    settings=SETTINGS,
    differences=(
        "Training takes 15 greedy epochs a layer, then 12 of AdamW with a one-cycle rate "
        "and label smoothing of 0.1."
    ),
    run=dense_classifier(SETTINGS),
)
