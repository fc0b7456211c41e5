"""The game as its model has it, for practice and exams."""
