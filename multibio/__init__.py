"""A config-driven experiment runner for multimodal biometrics."""
