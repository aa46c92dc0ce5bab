import pickle

import numpy as np
from scipy.spatial import KDTree

from lecnotes.data.inverse import ELBOW, SHOULDER, hand
from lecnotes.figures import BLUE
from lecnotes.models.backprop import NumpyNet
from lecnotes.robot import cup_to_drag, robot_arm


def test_the_cup_goes_where_the_hand_goes_and_nowhere_else():
    poses = np.stack(np.meshgrid(np.linspace(*SHOULDER, 400), np.linspace(*ELBOW, 300)), -1)
    reached, places = hand(poses).reshape(-1, 2), cup_to_drag().values
    assert KDTree(reached).query(places)[0].max() < 0.002
    assert KDTree(places).query(reached)[0].max() < 0.04


def test_the_gripper_closes_round_the_hand():
    for pose in ([0.3, 2.0], [1.1, 4.5]):
        trace = robot_arm(pose, None, BLUE)
        path = trace["x"] + 1j * trace["y"]
        np.testing.assert_allclose(path[:2], [0, 0.8 * np.exp(1j * pose[0])], atol=1e-3)
        knuckles_and_tips = path[[3, 4, 7, 8]]
        assert abs(knuckles_and_tips.mean() - complex(*hand(pose))) < 1e-3


def test_a_numpy_net_can_be_carried_to_the_page():
    net, x = NumpyNet.random([2, 5, 3], "relu", "softmax"), [[0.5, -1.0]]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(net)).predict(x), net.predict(x))
