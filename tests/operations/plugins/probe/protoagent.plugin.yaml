id: probe
name: Probe
