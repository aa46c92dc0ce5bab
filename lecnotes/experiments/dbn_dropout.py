"""Three RBMs trained greedily, then fine-tuned as a classifier with dropout."""

from lecnotes.experiments._digits import dense_classifier, fine_tuning
from lecnotes.experiments.experiment import Experiment

SETTINGS = fine_tuning(keep=[0.8, 0.8, 0.8, 0.8], epochs=50)

EXPERIMENT = Experiment(
    name="dbn-dropout",
    what="A pre-trained 784-500-500-2000 net, fine-tuned with dropout",
    unit="% test error",
    published=0.92,
    source="Srivastava et al. 2014",
    target=0.92,
    settings=SETTINGS,
    differences=(
        "Training takes 15 greedy epochs a layer, then 50 of AdamW with a one-cycle rate "
        "and label smoothing of 0.1. Every layer keeps 80% of its units."
    ),
    run=dense_classifier(SETTINGS),
)
