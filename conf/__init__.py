"""The Hydra groups, installed as `multibio.conf`."""
