"""Fits the game's model to flights, at calibration and in play."""
