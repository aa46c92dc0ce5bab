"""Three RBMs trained greedily, then fine-tuned as a classifier with dropout."""

from lecnotes.experiments._digits import PRETRAINED_TOY, SRIVASTAVA, dense_classifier, pretrained
from lecnotes.experiments.experiment import Experiment

SETTINGS = pretrained(epochs=45, keep=[0.45, 0.7, 0.7, 0.6], last_keep=[0.85, 0.95, 0.95, 0.95])

EXPERIMENT = Experiment(
    name="dbn-dropout",
    title="Pre-training, then dropout",
    chapter="generative/pretraining",
    what="A pre-trained 784-500-500-2000 net, fine-tuned with dropout",
    published=0.92,
    **SRIVASTAVA,
    target=0.92,
    settings=SETTINGS,
    toy=PRETRAINED_TOY,
    differences=(
        "The RBMs learn from binary samples of their inputs, for 20, 20 and 8 epochs. Then come 45 "
        "epochs of AdamW, with smoothed labels and a one-cycle learning rate. Dropout eases off as "
        "training goes on, from keeping 45% of the pixels to 85%, and from 60–70% of the hidden "
        "units to 95%. A dropped pixel turns grey, not blank. The authors' first report of this "
        "figure (Hinton et al. 2012) kept 80% of the pixels and half of the hidden units, for "
        "1,000 epochs of descent with momentum and no max-norm."
    ),
    tried=(
        "On validation digits we tried four ways of training the RBMs, lower rates for the lower "
        "layers, and several strengths of dropout. RBMs that learn from binary samples helped "
        "most. A run of 150 epochs made 98 errors against 102 for 45 epochs, which is within the "
        "noise. The authors' own optimiser made 100 to 107 errors in the last tenth of 1,000 "
        "epochs, and 113 after 500 epochs with max-norm. Each of these is one run on one seed."
    ),
    run=dense_classifier(SETTINGS),
)
