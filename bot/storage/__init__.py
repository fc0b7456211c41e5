"""The files that play leaves in a profile's folder."""
