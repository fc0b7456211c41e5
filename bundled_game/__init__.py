"""A Flappy Bird game that runs in its own process and knows nothing of the bot."""
