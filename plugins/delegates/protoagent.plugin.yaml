id: delegates
version: 0.2.0
description: Hands work to other programs and agents.
checks: "doctor:checks"
