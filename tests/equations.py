"""The papers' equations, written out literally, as references."""

import torch


def candidate_embedding(vectors):
    """Eq. 3 and 4."""
    r, d = len(vectors), len(vectors[0])
    joined = [value for vector in vectors for value in vector]
    return torch.stack([sum(joined[r * delta + gamma] for gamma in range(r)) / r for delta in range(d)])


def cosine(one, other):
    return one @ other / (one.norm() * other.norm())


def pooled_cosines(document, keys, orderings):
    """Eq. 3 to 5 for many orderings of one size, fast enough for brute force."""
    orderings = torch.as_tensor(orderings)
    pooled = keys[orderings].reshape(len(orderings), -1, orderings.shape[1]).mean(-1)
    return pooled @ document / (pooled.norm(dim=1) * document.norm())


def triplet_loss(cosines, scores, margin, reduction):
    """Eq. 8 over the pairs with H(C_j) > H(C_k). Tied candidates share a rank."""
    ranks = [sum(other > score for other in scores) for score in scores]
    total = 0.0
    for j in range(len(scores)):
        for k in range(len(scores)):
            if scores[j] > scores[k]:
                gap = ranks[k] - ranks[j]
                hinge = max(0.0, cosines[k] - cosines[j] + margin * gap)
                total += hinge if reduction == "sum" else hinge / (len(scores) - gap)
    return total
