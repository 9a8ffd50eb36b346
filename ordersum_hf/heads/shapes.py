"""What stored weights take for granted, and so what the torch heads and their NumPy twin must agree on."""

# Sentences attend to each other within blocks of this many, which keeps a book linear.
BLOCK = 64
ATTENTION_HEADS = 4
WORD_BUCKETS = 2**15
# Counts in a longer document are scaled to this many words, so that a book's stay in the range of training.
USUAL_WORDS = 2000
PHRASE_BUCKETS, PHRASE_WIDTH = 2**17, 4
PRECEDENCE_RANK = 8
# An untrained precedence head leans toward source order.
INERTIA = 0.25
# These parts' flags share one stored tensor. Any other head has its own, so that no stored shape ever changes.
SHARED_FLAGS = ("sentence", "ranking", "precedence", "word")
