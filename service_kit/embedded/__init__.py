"""Small models on the CPU. Nothing heavy is imported until a model is loaded."""
