import numpy as np

from bjax.relm.controller import N_CHOICES, Controllers
from bjax.relm.settings import RELMSettings

TARGET = np.array([1, 2, 0, 0, 1, 1, 0, 2])


def score(actions):
    """The share of the actions that are right, on the narrow scale of real accuracies."""
    return 0.9 + 0.1 * (actions == TARGET).mean(-1)


def run(exploration, seed, rounds=30):
    controllers = Controllers(RELMSettings(exploration=exploration), seed)
    scores = []
    for _ in range(rounds):
        actions = controllers.propose(4)
        assert (actions < N_CHOICES).all()
        scores.append(score(actions))
        controllers.learn(actions, scores[-1])
    return controllers, np.concatenate(scores, axis=1)


def test_each_controller_learns_a_known_reward_and_beats_random_sampling():
    learned, random = (
        np.array([run(exploration, seed)[1] for seed in range(5)]) for exploration in (0.1, 1.0)
    )
    assert (learned[..., -20:].mean((0, 2)) > random[..., -20:].mean((0, 2)) + 0.025).all()
    assert (learned.max(2).mean(0) > random.max(2).mean(0)).all()


def test_the_policy_learns_from_explored_actions():
    controllers, _ = run(exploration=1.0, seed=0, rounds=60)
    assert (controllers.policy.argmax(-1) == TARGET).mean() > 0.85


def test_the_reward_is_the_score_less_its_bias_corrected_moving_average():
    controllers = Controllers(RELMSettings(forgetting=0.8), 0)
    rewards = controllers.learn(controllers.propose(3), np.tile([0.5, 0.9, 0.6], (4, 1)))
    averages = [np.average([0.5, 0.9, 0.6][:t], weights=[0.64, 0.8, 1.0][-t:]) for t in range(1, 4)]
    np.testing.assert_allclose(rewards[0], np.subtract([0.5, 0.9, 0.6], averages), atol=1e-12)
