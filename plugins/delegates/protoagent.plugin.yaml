id: delegates
version: 0.3.0
description: Hands work to other programs and agents.
checks: "doctor:checks"
