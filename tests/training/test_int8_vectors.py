import torch

from model_cards.large_vectors import Int8Linear


def test_a_token_with_huge_states_costs_the_others_no_precision():
    torch.manual_seed(0)
    layer, states = torch.nn.Linear(64, 32), torch.randn(2, 20, 64)
    states[0, 0] *= 1000
    states[1, 0] = 0
    with torch.no_grad():
        exact, rounded = layer(states), Int8Linear(layer)(states)
    assert ((rounded - exact).norm(dim=-1) < 0.03 * exact.norm(dim=-1)).all()
