"""The NumPy library of the textbook Neural Networks, Derived.

Every layer returns its output and its backward pass, and every loss its value and its gradient::

    logits, backward = model.forward(x, training=True)
    loss, dlogits = cross_entropy(logits, y)
    dx = backward(dlogits)
"""

from . import augment, datasets, init, landscapes, schedules
from .activations import ELU, GELU, LeakyReLU, Maxout, ReLU, Sigmoid, SiLU, Softmax, Softplus, Tanh
from .clipping import clip_by_norm, clip_by_value
from .convolution import Conv, MaxPool
from .evaluation import accuracy, check_gradient, k_fold, parameter_count, slope
from .layers import Dense, Layer, Parameter, Sequential
from .losses import binary_cross_entropy, cross_entropy, distillation, half_mse, hinge, huber, mae, mse
from .networks import mlp
from .norms import BatchNorm, GroupNorm, InstanceNorm, LayerNorm, RMSNorm, WeightNorm
from .optimizers import SGD, AdaDelta, AdaGrad, Adam, Momentum, Nesterov, Optimizer, RMSprop
from .recurrent import RNN
from .regularizers import Dropout, l1, l2, smooth_l1, smooth_labels
from .structure import Flatten, LastStep, Residual
from .training import History, Progress, fit, losses_of, train

__all__ = [
    "ELU",
    "GELU",
    "RNN",
    "SGD",
    "AdaDelta",
    "AdaGrad",
    "Adam",
    "BatchNorm",
    "Conv",
    "Dense",
    "Dropout",
    "Flatten",
    "GroupNorm",
    "History",
    "InstanceNorm",
    "LastStep",
    "Layer",
    "LayerNorm",
    "LeakyReLU",
    "MaxPool",
    "Maxout",
    "Momentum",
    "Nesterov",
    "Optimizer",
    "Parameter",
    "Progress",
    "RMSNorm",
    "RMSprop",
    "ReLU",
    "Residual",
    "Sequential",
    "SiLU",
    "Sigmoid",
    "Softmax",
    "Softplus",
    "Tanh",
    "WeightNorm",
    "accuracy",
    "augment",
    "binary_cross_entropy",
    "check_gradient",
    "clip_by_norm",
    "clip_by_value",
    "cross_entropy",
    "datasets",
    "distillation",
    "fit",
    "half_mse",
    "hinge",
    "huber",
    "init",
    "k_fold",
    "l1",
    "l2",
    "landscapes",
    "losses_of",
    "mae",
    "mlp",
    "mse",
    "parameter_count",
    "schedules",
    "slope",
    "smooth_l1",
    "smooth_labels",
    "train",
]
