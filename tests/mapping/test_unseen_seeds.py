import torch
from torch import nn

from gri.geometry.normalize import unit
from gri.graph.attention import Attention, Edges
from gri.mapping.unseen_seeds import train_on_unseen

WORDS, DIM = 600, 12


def test_attention_learns_which_kind_of_edge_helps_a_word_that_it_never_saw():
    """A word's second edge leads to a clean copy of its meaning, and its third to another word."""
    torch.manual_seed(0)
    meanings = unit(torch.randn(WORDS, DIM))
    rows = torch.cat([unit(meanings + 0.6 * torch.randn(WORDS, DIM)), meanings])
    words = torch.arange(2 * WORDS)
    ends = torch.stack([words, words % WORDS + WORDS, torch.randperm(2 * WORDS)], dim=1)
    kinds, zeros = torch.eye(3).expand(len(ends), 3, 3), torch.zeros(ends.shape)
    attention = Attention(rows, Edges(ends, zeros == 0, zeros, zeros, kinds), zeros + 0.3)
    target = nn.Embedding.from_pretrained(meanings @ torch.linalg.qr(torch.randn(DIM, DIM))[0])
    seen, unseen, tested = torch.arange(WORDS)[:, None].expand(-1, 2).split(200)

    def p1():
        found = (attention.fixed()(rows)[tested[:, 0]] @ meanings.T).argmax(dim=1)
        return (found == tested[:, 1]).float().mean()

    assert p1() < 0.5
    train_on_unseen(attention, target, (WORDS, WORDS), seen, unseen, 40, 0.03)
    assert p1() > 0.95
    assert attention.shares(tested[:, 0])[:, 1].min() > 0.7
