"""Fine-tunes a language model with TRL's GRPO, on single decisions in `village`.

    pip install trl && python examples/train_trl.py [MODEL [STEPS]]

A script plays the seat up to a moment, the model gives one reply, and the script plays the rest of that life. The world
is the same for every reply to a moment, so their rewards differ only by what the reply did.
"""

import sys

from stand_in import reply_to

from settlement_baselines import PlannerAgent
from settlement_wrappers import TextEnv

MOMENTS = [{"seed": seed, "call": call} for seed in range(4) for call in range(0, 12, 3)]
UNUSABLE = 5  # points off: one lost turn costs so little that a model would be slow to learn the format from it
env = TextEnv(PlannerAgent, scenario="village", action_mode="jobs", rulebook=False, num_agents=4)


def messages(prompt):
    return [{"role": "system", "content": env.system_prompt}, {"role": "user", "content": prompt}]


def scripted(prompt):
    return reply_to({"messages": messages(prompt)})


def play_up_to(seed, call):
    prompt, _ = env.reset(seed=seed)
    for _ in range(call):
        prompt, *_ = env.step(scripted(prompt))
    return prompt


def worth(reply, seed, call):
    play_up_to(seed, call)
    prompt, total, terminated, truncated, info = env.step(reply)
    while not (terminated or truncated):
        prompt, reward, terminated, truncated, _ = env.step(scripted(prompt))
        total += reward
    return total - UNUSABLE if info["reply_error"] else total


def rest_of_life(completions, seed, call, **_):
    return [worth(said[0]["content"], *moment) for said, *moment in zip(completions, seed, call, strict=True)]


def train(model="HuggingFaceTB/SmolLM2-135M-Instruct", steps=2):
    import torch
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    settings = GRPOConfig(
        output_dir="runs/grpo",
        max_steps=int(steps),
        num_generations=4,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=4,
        max_completion_length=64,
        logging_steps=1,
        use_cpu=not torch.cuda.is_available(),
        bf16=torch.cuda.is_available(),
    )
    moments = Dataset.from_list([{"prompt": messages(play_up_to(**moment)), **moment} for moment in MOMENTS])
    trainer = GRPOTrainer(model, rest_of_life, settings, train_dataset=moments)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    train(*sys.argv[1:])
