"""The fourth stage: terms to weights. Each method is a `Scorer`, found through `registry`."""
