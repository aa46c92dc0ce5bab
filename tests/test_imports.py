import os
import subprocess
import sys
from pathlib import Path

import pytest

from lecnotes import mode, notebooks, solutions

HEAVY = [
    *("torch", "scipy", "sklearn", "pandas", "safetensors"),
    *("IPython", "plotly", "tqdm", "ipywidgets", "anywidget", "traitlets"),
]
LIGHT_MODELS = [
    *("linear", "logistic", "generative", "backprop", "averaging", "log_averaging", "losses"),
    *("mixture", "experts_em", "mdn", "convolution", "sampling", "rbm", "dbn", "morph"),
    *("conformal", "experts", "wake_sleep", "numpy_models", "numpy_experts", "learners"),
]
LIGHT = [
    "figures",
    "teaching",
    "data",
    "data.strokes",
    "robot",
    *(f"models.{name}" for name in LIGHT_MODELS),
]

IN_A_BROWSER = """
import json
from lecnotes.data import penguins
from lecnotes.figures import Slider, figure, line, points
from lecnotes.figures.grid import Grid
from lecnotes.teaching import Checker

birds = penguins()
x, t = birds["flipper_length_mm"], birds["body_mass_g"]
draw = lambda slope: figure(points(x, t), line(x, slope * x), x="Flipper", y="Mass")
payload, _ = Grid(draw, {"slope": Slider("Slope", [10, 20])}).precompute()
print(len(json.dumps(payload)) > 500)

checker = Checker([(2,), (3,)], [4, 9], hint="Square it.", mistakes={"Not 2x.": lambda x: 2 * x})
print(checker.judge(lambda x: x * x)[0], checker.judge(lambda x: x + x)[0])
"""

PROGRAM = """
import importlib, pkgutil, numpy, plotly.io, torch, lecnotes

def settings():
    return (
        torch.get_default_dtype(), torch.get_num_threads(), torch.is_grad_enabled(),
        torch.get_float32_matmul_precision(), torch.get_rng_state().tolist(),
        numpy.geterr(), numpy.get_printoptions(), numpy.random.get_state()[1].tolist(),
        plotly.io.templates.default, plotly.io.renderers.default,
    )

before = settings()
for module in pkgutil.walk_packages(lecnotes.__path__, "lecnotes."):
    if not module.name.startswith(("lecnotes.__main__", "lecnotes.site.")):
        importlib.import_module(module.name)
print(before == settings())
"""


def test_importing_the_package_changes_no_global_setting():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).strip() == "True"


def without_heavy_packages(program):
    """Run ``program`` where, as in a browser, numpy is the only library."""
    absent = f"import sys\nsys.modules.update(dict.fromkeys({HEAVY!r}))\n"
    run = subprocess.run([sys.executable, "-c", absent + program], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout.split()


@pytest.mark.parametrize("name", LIGHT)
def test_a_module_imports_with_numpy_alone(name):
    without_heavy_packages(f"import lecnotes.{name}")


def test_an_absent_package_cannot_be_imported():
    with pytest.raises(AssertionError, match="ModuleNotFoundError"):
        without_heavy_packages("import torch.nn")


def test_plots_are_packed_and_answers_are_judged_with_numpy_alone():
    assert without_heavy_packages(IN_A_BROWSER) == ["True", "passed", "failed"]


def test_the_regression_chapter_never_loads_torch(tmp_path):
    chapter = Path(__file__).parents[1] / "book/foundations/regression.ipynb"
    cells = notebooks.code_cells(solutions.read_unfolded(chapter))
    program = [*map(notebooks.source, cells), "import sys\nassert 'torch' not in sys.modules"]
    (tmp_path / "chapter.py").write_text("\n".join(program), "utf-8")
    run = subprocess.run(
        [sys.executable, "-X", "utf8", tmp_path / "chapter.py"],
        env=os.environ | {mode.STATIC: "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr


TRAINING = """
import numpy as np
from lecnotes.models.dbn import add_labelled_top, stack
from lecnotes.models.learners import Learner, RBMLearner, WakeSleepLearner
from lecnotes.models.mdn import NumpyMDN
from lecnotes.models.numpy_experts import NumpyExperts
from lecnotes.models.numpy_models import NumpyMLP
from lecnotes.models.rbm import new_rbm

x, t = [[1, 1, 0, 0], [0, 0, 1, 1]] * 50, [0, 1] * 50
dbn = add_labelled_top(stack(x, [4], numpy=True, epochs=1), x, t, hidden=4, epochs=1)
for learner in (
    Learner(NumpyMLP.random(x, t, 4, "relu", "softmax", members=2), x, t, keep=0.8, lam=0.01),
    Learner(NumpyMDN.random(x, t, 4, 2), x, t),
    Learner(NumpyExperts.random(x, t, 2), x, t),
    RBMLearner(new_rbm(x, 4, numpy=True), x, lr=0.2),
    WakeSleepLearner(dbn, x, t, lr=0.2, top_lr=0.2),
):
    errors = learner.run(200)
    print(np.mean(errors[-20:]) < np.mean(errors[:5]))
"""


def test_each_kind_of_net_is_built_and_trained_with_numpy_alone():
    assert without_heavy_packages(TRAINING) == ["True"] * 5
