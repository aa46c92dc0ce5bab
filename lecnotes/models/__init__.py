"""The algorithms, one idea per module. They take arrays and return values, and never print.

Part I. Foundations
    ``linear``, ``generative``, ``logistic``, ``backprop``, ``network``, ``losses``, ``training``,
    ``numpy_models``, ``learners``, ``jacobian``, ``hessian``, ``outer_product``, ``second_order``

Part II. Regularisation
    ``weight_decay``, ``distortion``, ``tangents``, ``convolution``, ``mixture``, ``soft_sharing``

Part III. Combining models
    ``averaging``, ``log_averaging``, ``bagging``, ``boosting``, ``experts``,
    ``experts_em``, ``numpy_experts``, ``mdn``

Part IV. Averaging over weights
    ``grid``, ``predictive``, ``posterior``, ``laplace``, ``variational``, ``sampling``,
    ``diagnostics``, ``dropout``, ``conformal``

Part V. Deep generative models
    ``rbm``, ``enumeration``, ``ais``, ``dbn``, ``morph``, ``wake_sleep``, ``top_tuning``

The shared core
    ``arrays``, ``entry``, ``inputs``, ``tables``, ``columns``, ``units``, ``scaling``,
    ``objective``, ``stalling``, ``fitted``, ``design``, ``powers``, ``trees``, ``stochastic``,
    ``blocks``, ``runtime``, ``adam``, ``sparse``
"""
