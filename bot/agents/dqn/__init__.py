"""The pixel DQN. Only this package needs torch."""
