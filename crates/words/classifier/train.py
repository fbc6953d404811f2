"""Trains the network of src/classifier, and writes pieces.txt and weights.bin beside this file.

Run it with Python and PyTorch, and with cargo on PATH. It takes about ten minutes on one core. It learns from
training.tsv and ../prompts.tsv, and never from held-out.tsv.
"""

import random
import re
import struct
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import torch  # type: ignore[import-not-found]

# These have to agree with src/classifier/network.rs, and the labels with Action::KINDS.
LABELS = (
    "commit",
    "branch",
    "push",
    "pr",
    "amend",
    "merge",
    "rebase",
    "pull",
    "pick",
    "revert",
    "tag",
    "stash",
    "delete",
)
EMBEDDING = 24
HIDDEN = 64

EPOCHS = 14
BATCH = 32
# A prompt of the tested table is trained on again while it scores this much for work that it does not ask for.
MAX_FALSE_SCORE = 0.3
MAX_CORRECTIONS = 40
# A rarer piece is left out, which keeps the files small.
MIN_PROMPTS = 5
# A job with none of these can stand beside a request without changing it.
BEARS_ON_GIT = re.compile(
    r"=(git|commit|push|branch|merg|rebas|pull|tag|stash|revert|pr\b|main|master|origin|not?\b|\w+n'?t\b|wait|if\b|when|"
    r"гит|\w*комм?ит|\w*пуш|ветк|\w*мер[дж]|тег|ст[еэ]ш|не\b|если|когда|\?|<unknown|<other)"
)
JOINTS = (["=."], ["=."], ["=,"], ["=,"], ["=and", "^and", "and$"], ["=и"])


class Prompt(NamedTuple):
    labels: set[str]
    words: list[list[str]]


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, pieces: list[str]) -> None:
        super().__init__()
        self.rows = {piece: row for row, piece in enumerate(pieces)}
        self.embeddings = torch.nn.EmbeddingBag(len(pieces), EMBEDDING, mode="sum")
        torch.nn.init.normal_(self.embeddings.weight, std=0.05)
        self.dropout = torch.nn.Dropout(0.25)
        self.gru = torch.nn.GRU(EMBEDDING, HIDDEN, num_layers=2, dropout=0.2, bidirectional=True, batch_first=True)
        self.output = torch.nn.Linear(2 * HIDDEN, len(LABELS) + 1)

    def keeps(self, share: float) -> bool:
        """Words and pieces are dropped at random in training, as new prompts have unknown ones."""
        return not self.training or random.random() < share

    def forward(self, batch: list[Prompt]) -> torch.Tensor:
        """Scores prompts of one length."""
        words = [word if self.keeps(0.95) else [] for prompt in batch for word in prompt.words]
        bags = [[self.rows[it] for it in word if it in self.rows and self.keeps(0.9)] for word in words]
        embedded = self.embeddings(
            torch.tensor([row for bag in bags for row in bag], dtype=torch.long),
            torch.tensor([0] + [len(bag) for bag in bags[:-1]]).cumsum(0),
            per_sample_weights=torch.tensor([len(bag) ** -0.5 for bag in bags for _ in bag]),
        )
        states, _ = self.gru(self.dropout(embedded.view(len(batch), -1, EMBEDDING)))
        return self.output(self.dropout(states)).amax(1)


def joined(prompts: list[Prompt]) -> list[Prompt]:
    """Makes longer prompts, which teach that a request holds beside any job or other request."""
    jobs = [it for it in prompts if it.labels == {"-"} and len(it.words) > 6]
    jobs = [it for it in jobs if not BEARS_ON_GIT.search(" ".join(word[0] for word in it.words))]
    requests = [it for it in prompts if it.labels <= set(LABELS) and len(it.words) < 25]
    orders = [(jobs, prompts), (jobs, requests), (prompts, jobs), (requests, requests)]
    made = []
    for order in random.choices(orders, [3, 3, 2, 3], k=len(prompts) * 2 // 3):
        first, second = map(random.choice, order)
        # A request often follows its job in the same sentence.
        joint = random.choice(JOINTS) if order[1] is requests else first.words[-1]
        made.append(Prompt(first.labels | second.labels, [*first.words[:-1], joint, *second.words]))
    return made


def batches(prompts: list[Prompt]) -> list[list[Prompt]]:
    by_length: dict[int, list[Prompt]] = {}
    for prompt in random.sample(prompts, len(prompts)):
        by_length.setdefault(len(prompt.words), []).append(prompt)
    cut = [same[at : at + BATCH] for same in by_length.values() for at in range(0, len(same), BATCH)]
    return random.sample(cut, len(cut))


def wanted(batch: list[Prompt]) -> torch.Tensor:
    kinds = torch.tensor([[float(label in prompt.labels) for label in LABELS] for prompt in batch])
    # The last output says whether any git work is asked for, which is easier to learn than which.
    return torch.cat([kinds, kinds.amax(1, keepdim=True)], 1)


def learn(network: Network, optimizer: torch.optim.Optimizer, batch: list[Prompt]) -> None:
    loss = torch.nn.functional.binary_cross_entropy_with_logits(network(batch), wanted(batch), reduction="sum")
    optimizer.zero_grad()
    (loss / BATCH).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
    optimizer.step()


def train(network: Network, prompts: list[Prompt]) -> None:
    steps = [batch for _ in range(EPOCHS) for batch in batches(prompts + joined(prompts))]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 6e-3, total_steps=len(steps), pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    for batch in steps:
        learn(network, optimizer, batch)
        schedule.step()


def correct(network: Network, table: list[Prompt], others: list[Prompt]) -> None:
    """Trains away the false grants in the table. Other prompts are mixed in, so that the rest is not forgotten."""
    optimizer = torch.optim.AdamW(network.parameters(), 2e-4, fused=True)
    for _ in range(MAX_CORRECTIONS):
        network.eval()
        wrong: list[Prompt] = []
        missed: list[Prompt] = []
        for batch in batches(table):
            errors = network(batch).sigmoid() - wanted(batch)
            wrong += [it for it, error in zip(batch, errors, strict=True) if error[:-1].max() > MAX_FALSE_SCORE]
            missed += [it for it, error in zip(batch, errors, strict=True) if error.min() < -0.5]
        if not wrong:
            return
        network.train()
        for batch in batches(4 * wrong + missed + random.sample(others, 2000)):
            learn(network, optimizer, batch)
    print("Check the labels of these prompts, which could not be learned:")
    for prompt in wrong:
        print(*(word[0][1:] for word in prompt.words))


def packed(network: Network) -> bytes:
    tensors = [network.embeddings.weight]
    for of_input, of_state, input_bias, state_bias in network.gru.all_weights:
        tensors += [of_input.T, input_bias, of_state.T, state_bias]
    file = b""
    for tensor in [*tensors, network.output.weight.T, network.output.bias]:
        scale = tensor.abs().max().item() / 127
        file += struct.pack(f"<f{tensor.numel()}b", scale, *(tensor / scale).round().int().flatten().tolist())
    return file


def load(table: Path) -> list[Prompt]:
    command = ["cargo", "run", "--quiet", "--example", "pieces"]
    output = subprocess.check_output(command, input=table.read_bytes(), cwd=table.parent).decode()
    rows = [line.split("\t") for line in output.split("\n")]
    return [Prompt(set(labels.split()), [word.split(" ") for word in words]) for labels, *words in rows if any(words)]


def main() -> None:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    folder = Path(__file__).resolve().parent
    table = load(folder.parent / "prompts.tsv")
    prompts = table + load(folder / "training.tsv")
    counts = Counter(piece for prompt in prompts for piece in {it for word in prompt.words for it in word})
    pieces = sorted(piece for piece, count in counts.items() if count >= MIN_PROMPTS)
    network = Network(pieces)
    train(network, prompts)
    correct(network, table, prompts)
    (folder / "pieces.txt").write_bytes("".join(f"{piece}\n" for piece in pieces).encode())
    (folder / "weights.bin").write_bytes(packed(network))


if __name__ == "__main__":
    main()
