"""The algorithms, one idea per module. They take arrays and return values, and never print.

Part I. Foundations
    ``linear``, ``generative``, ``logistic``, ``backprop``, ``network``, ``losses``, ``training``,
    ``jacobian``, ``hessian``, ``outer_product``, ``second_order``

Part II. Regularisation
    ``weight_decay``, ``distortion``, ``tangents``, ``convolution``, ``mixture``, ``soft_sharing``

Part III. Combining models
    ``averaging``, ``log_averaging``, ``bagging``, ``boosting``, ``experts``,
    ``experts_em``, ``mdn``

Part IV. Averaging over weights
    ``grid``, ``predictive``, ``posterior``, ``laplace``, ``variational``, ``sampling``,
    ``diagnostics``, ``dropout``, ``conformal``

Part V. Deep generative models
    ``rbm``, ``enumeration``, ``ais``, ``dbn``, ``morph``, ``wake_sleep``, ``top_tuning``

With numpy alone, a step at a time
    ``numpy_models``, ``numpy_experts``, ``learners``

The shared core
    ``arrays``, ``entry``, ``inputs``, ``tables``, ``columns``, ``units``, ``scaling``,
    ``objective``, ``stalling``, ``fitted``, ``design``, ``powers``, ``trees``, ``stochastic``,
    ``blocks``, ``runtime``, ``adam``, ``sparse``
"""
