"""BenchMARL's MAPPO, whose critic reads the world's state. It pins its own TorchRL."""

# %% The task. TorchRL stacks agent_0, agent_1 and the rest in one group, "agent".
from benchmarl.algorithms import MappoConfig
from benchmarl.environments import PettingZooClass
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import MlpConfig
from torchrl.envs import PettingZooWrapper

import settlement_env
from settlement_wrappers.one_hot import with_flat_observations


class Settlement(PettingZooClass):
    def get_env_fun(self, num_envs, continuous_actions, seed, device):
        def make():
            game = settlement_env.parallel_env(action_mode="flat", keep_dead=True, **self.config)
            options = {"use_mask": True, "done_on_any": False, "categorical_actions": True, "return_state": True}
            return PettingZooWrapper(with_flat_observations(game, keep_mask=False), seed=seed, device=device, **options)

        return make

    def supports_discrete_actions(self):
        return True

    def has_render(self, env):
        return False

    @staticmethod
    def env_name():
        return "settlement"


# %% One rollout, one update and one evaluation. It writes its logs to a new folder in the current one.
settings = ExperimentConfig.get_from_yaml()
settings.max_n_iters, settings.loggers, settings.render, settings.save_folder = 1, [], False, "."
settings.on_policy_n_envs_per_worker, settings.on_policy_collected_frames_per_batch = 2, 400
settings.on_policy_n_minibatch_iters, settings.on_policy_minibatch_size = 1, 200
settings.evaluation_interval, settings.evaluation_episodes = 400, 1
model = MlpConfig.get_from_yaml()
task = Settlement("town", {"scenario": "town", "max_cycles": 200})
experiment = Experiment(task, MappoConfig.get_from_yaml(), model, seed=0, config=settings, critic_model_config=model)
experiment.run()
print("mean return:", experiment.mean_return)
