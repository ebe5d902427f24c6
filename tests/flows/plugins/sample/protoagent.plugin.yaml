id: sample
version: 0.1.0
description: Flows for the engine's tests.
requires: [flows]
