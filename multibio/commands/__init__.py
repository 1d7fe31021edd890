"""The subcommands of `multibio`."""
